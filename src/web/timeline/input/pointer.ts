import { now } from '../../state/now.ts';
import { LINE_PIXELS } from '../geometry/lines.ts';
import { clamp, lengthOf, type Period, shifted, timeAt, zoomed } from '../geometry/period.ts';
import { canChange, dragged, type Grip, type Part, type Plan } from '../geometry/plan.ts';
import { editOf, gridOn, rowAt, type Scene, STEP_PIXELS, secondsPerPixel } from '../scene.ts';
import { bookingAt } from './actions.ts';

/** A finger must rest this long to take hold, so that a scroll never starts a drag. */
const HOLD_MS = 350;
const SLOP_PIXELS = { mouse: 4, touch: 10 };
/** A drag that goes past an edge of the rows moves them, by so much so often. */
const CREEP = { pixels: 12, everyMs: 30, marginPixels: 6 };
const ZOOM_PER_WHEEL_PIXEL = 0.004;

interface Press {
  readonly first: PointerEvent;
  latest: PointerEvent;
  /** As it was at the press. */
  readonly view: Period;
  readonly grip: Grip | undefined;
  /** The plan was standing, and stays so when it is let go. */
  readonly isOnOutline: boolean;
  mode: 'waiting' | 'dragging' | 'panning';
  plan?: Plan;
  timer?: number;
}

/** Turns a mouse, a pen or a finger on the board into taps, pans and drags. */
export class Pointer {
  private readonly board: HTMLElement;
  private readonly scroller: HTMLElement;
  private readonly scene: () => Scene;
  private press: Press | undefined;

  constructor(board: HTMLElement, scroller: HTMLElement, scene: () => Scene) {
    this.board = board;
    this.scroller = scroller;
    this.scene = scene;
  }

  /** Returns what stops it. */
  listen(): () => void {
    const stop = new AbortController();
    const on = <K extends keyof HTMLElementEventMap>(
      type: K,
      listener: (event: HTMLElementEventMap[K]) => unknown,
    ): void => this.board.addEventListener(type, listener, { signal: stop.signal, passive: false });
    const isOurs = ({ pointerId }: PointerEvent): boolean => pointerId === this.press?.first.pointerId;
    on('pointerdown', (event) => event.isPrimary && event.button === 0 && this.begin(event));
    on('pointermove', (event) => isOurs(event) && this.move(event));
    on('pointerup', (event) => isOurs(event) && this.letGo());
    on('pointercancel', (event) => isOurs(event) && this.cancel());
    on('touchmove', (event) => this.press?.mode === 'dragging' && event.cancelable && event.preventDefault());
    on('contextmenu', (event) => this.press?.first.pointerType === 'touch' && event.preventDefault());
    on('keydown', (event) => event.key === 'Escape' && this.cancel());
    on('wheel', (event) => this.wheel(event));
    return () => {
      this.end();
      stop.abort();
    };
  }

  private placeOf({ clientX, clientY }: MouseEvent): { fraction: number; time: number; line: number } {
    const { view, widthPixels } = this.scene();
    const { left, top } = this.scroller.getBoundingClientRect();
    const fraction = 1 - (left + this.scroller.clientWidth - clientX) / widthPixels;
    const line = Math.floor((clientY - top + this.scroller.scrollTop) / LINE_PIXELS);
    return { fraction, time: timeAt(view, clamp(fraction, 0, 1)), line };
  }

  private gripAt(event: PointerEvent, target: Element): Grip | undefined {
    const scene = this.scene();
    const { time, line } = this.placeOf(event);
    const part = (target.closest<HTMLElement>('[data-part]')?.dataset.part ?? 'body') as Part;
    const key = target.closest<HTMLElement>('[data-key]')?.dataset.key;
    const piece = rowAt(scene, line)?.pieces.find((each) => each.key === key);
    const isOnOutline = target.closest('.timeline-outline') !== null;
    const edit = piece && editOf(piece, line);
    // There may be room beside a job or a slice, however full the row looks.
    if (isOnOutline || edit || (piece && piece.look !== 'lent' && !piece.isSlice)) {
      const plan = isOnOutline ? scene.plan : edit;
      return plan && canChange(plan, part) ? { plan, part, time } : undefined;
    }
    const plan = this.scroller.contains(target) ? bookingAt(scene, line, time) : undefined;
    return plan && { plan, part: 'new', time };
  }

  private begin(event: PointerEvent): void {
    const target = event.target as Element;
    const { fraction } = this.placeOf(event);
    if (this.scene().isHeld || fraction < 0 || fraction > 1 || target.closest('.timeline-heading')) return;
    this.cancel();
    const [grip, isOnOutline] = [this.gripAt(event, target), target.closest('.timeline-outline') !== null];
    const press: Press = {
      first: event,
      latest: event,
      view: this.scene().view,
      grip,
      isOnOutline,
      mode: 'waiting',
    };
    this.press = press;
    if (event.pointerType === 'touch' && grip)
      press.timer = window.setTimeout(() => this.takeHold(press), HOLD_MS);
  }

  private takeHold(press: Press): void {
    clearTimeout(press.timer);
    press.mode = 'dragging';
    press.timer = window.setInterval(() => this.creep(press), CREEP.everyMs);
    this.board.setPointerCapture(press.first.pointerId);
    this.scroller.focus({ preventScroll: true });
    this.drag(press);
  }

  private move(event: PointerEvent): void {
    const press = this.press as Press;
    press.latest = event;
    const [across, down] = [event.clientX - press.first.clientX, event.clientY - press.first.clientY];
    const isTouch = event.pointerType === 'touch';
    if (press.mode === 'dragging') this.drag(press);
    else if (press.mode === 'panning')
      this.scene().show(shifted(press.view, -Math.round(across * secondsPerPixel(this.scene()))));
    else if (Math.hypot(across, down) < SLOP_PIXELS[isTouch ? 'touch' : 'mouse']) return;
    else if (press.grip && (!isTouch || press.isOnOutline)) this.takeHold(press);
    else if (isTouch && Math.abs(down) > Math.abs(across)) this.end();
    else {
      clearTimeout(press.timer);
      press.mode = 'panning';
      this.board.setPointerCapture(event.pointerId);
      this.move(event);
    }
  }

  private drag(press: Press): void {
    const scene = this.scene();
    const grip = press.grip as Grip;
    const { time, line } = this.placeOf(press.latest);
    const grid = gridOn(scene, grip.plan.line, STEP_PIXELS.pointer);
    press.plan = dragged(grip, { time, line: clamp(line, 0, scene.lines.count - 1) }, grid, now());
    scene.draw(press.plan, !press.isOnOutline);
  }

  private creep(press: Press): void {
    const scene = this.scene();
    const { fraction } = this.placeOf(press.latest);
    const { top, bottom } = this.scroller.getBoundingClientRect();
    const { clientY } = press.latest;
    const margin = CREEP.marginPixels / scene.widthPixels;
    const across = fraction > 1 - margin ? 1 : fraction < margin && scene.view.start > now() ? -1 : 0;
    const down = press.grip?.part === 'new' ? Number(clientY > bottom) - Number(clientY < top) : 0;
    if (across !== 0)
      scene.show(shifted(scene.view, Math.round(across * CREEP.pixels * secondsPerPixel(scene))));
    this.scroller.scrollTop += down * CREEP.pixels;
    if (across !== 0 || down !== 0) this.drag(press);
  }

  private letGo(): void {
    const { mode, plan, grip, first, isOnOutline } = this.end() as Press;
    const scene = this.scene();
    const target = first.target as Element;
    if (isOnOutline) return;
    if (plan) scene.drop(plan);
    // A tap on a piece is its button's.
    else if (mode !== 'waiting' || target.closest('[data-key]') || !this.scroller.contains(target)) return;
    else if (scene.selection) scene.select();
    else scene.draw(scene.plan ? undefined : grip?.plan);
  }

  private cancel(): void {
    if (this.end()?.mode === 'dragging') this.scene().draw();
  }

  private end(): Press | undefined {
    const { press } = this;
    clearTimeout(press?.timer);
    this.press = undefined;
    return press;
  }

  /** Sideways pans, and with Ctrl (or a pinch on a trackpad) it zooms. */
  private wheel(event: WheelEvent): void {
    const scene = this.scene();
    const { view } = scene;
    const across = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    if (event.ctrlKey || event.metaKey) {
      const factor = Math.exp(event.deltaY * ZOOM_PER_WHEEL_PIXEL);
      scene.show(zoomed(view, lengthOf(view) * factor, this.placeOf(event).time));
    } else if (event.shiftKey || Math.abs(across) > Math.abs(event.deltaY)) {
      scene.show(shifted(view, Math.round(across * secondsPerPixel(scene))));
    } else return;
    event.preventDefault();
  }
}
