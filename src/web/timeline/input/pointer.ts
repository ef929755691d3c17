import type { Period } from '../../format/time.ts';
import { now } from '../../state/clock.ts';
import type { Bar } from '../geometry/bars.ts';
import { canChange, type Draft, type DraftPart, type DragStart, dragDraft } from '../geometry/draft.ts';
import { LINE_PIXELS } from '../geometry/lines.ts';
import { clamp, lengthOf, shifted, timeAt, zoomed } from '../geometry/viewport.ts';
import {
  editDraftOf,
  rowAt,
  STEP_PIXELS,
  secondsPerPixel,
  snapGridOn,
  type TimelineState,
} from '../state.ts';
import { bookingAt, editOnLine, refuseHostMove } from './actions.ts';

/** A finger must rest this long to start a drag, so that scrolling never starts one. */
const LONG_PRESS_MS = 350;
const DRAG_THRESHOLD_PIXELS = { mouse: 4, touch: 10 };
/** A drag past the edge of the rows scrolls them by `pixels` every `everyMs`. */
const AUTO_SCROLL = { pixels: 12, everyMs: 30, marginPixels: 6 };
const ZOOM_PER_WHEEL_PIXEL = 0.004;

interface Press {
  readonly first: PointerEvent;
  latest: PointerEvent;
  /** The visible period when the press began. */
  readonly view: Period;
  readonly dragStart: DragStart | undefined;
  /** True if the press is on an existing draft's outline. Releasing it then does not submit the draft. */
  readonly isOnOutline: boolean;
  mode: 'waiting' | 'dragging' | 'panning';
  draft?: Draft;
  timer?: number;
}

/** Turns a mouse, a pen or a finger on the board into taps, pans and drags. */
export class PointerGestures {
  private readonly board: HTMLElement;
  private readonly scroller: HTMLElement;
  private readonly timeline: () => TimelineState;
  private press: Press | undefined;

  constructor(board: HTMLElement, scroller: HTMLElement, timeline: () => TimelineState) {
    this.board = board;
    this.scroller = scroller;
    this.timeline = timeline;
  }

  /** Adds the event listeners, and returns a function that removes them. */
  listen(): () => void {
    const stop = new AbortController();
    const on = <K extends keyof HTMLElementEventMap>(
      type: K,
      listener: (event: HTMLElementEventMap[K]) => unknown,
    ): void => this.board.addEventListener(type, listener, { signal: stop.signal, passive: false });
    const isOurs = ({ pointerId }: PointerEvent): boolean => pointerId === this.press?.first.pointerId;
    on('pointerdown', (event) => event.isPrimary && event.button === 0 && this.begin(event));
    on('pointermove', (event) => isOurs(event) && this.move(event));
    on('pointerup', (event) => isOurs(event) && this.release());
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

  private positionOf({ clientX, clientY }: MouseEvent): { fraction: number; time: number; line: number } {
    const { view, widthPixels } = this.timeline();
    const { left, top } = this.scroller.getBoundingClientRect();
    const fraction = 1 - (left + this.scroller.clientWidth - clientX) / widthPixels;
    const line = Math.floor((clientY - top + this.scroller.scrollTop) / LINE_PIXELS);
    return { fraction, time: timeAt(view, clamp(fraction, 0, 1)), line };
  }

  private barAt(line: number, target: Element): Bar | undefined {
    const key = target.closest<HTMLElement>('[data-key]')?.dataset.key;
    return rowAt(this.timeline(), line)?.bars.find((each) => each.key === key);
  }

  private dragStartAt(event: PointerEvent, target: Element): DragStart | undefined {
    const timeline = this.timeline();
    const { time, line } = this.positionOf(event);
    const part = (target.closest<HTMLElement>('[data-part]')?.dataset.part ?? 'body') as DraftPart;
    const bar = this.barAt(line, target);
    const isOnOutline = target.closest('.timeline-outline') !== null;
    const edit = bar && editDraftOf(bar, line);
    // A job or a slice may leave capacity free, so a new booking can begin on its bar.
    if (isOnOutline || edit || (bar && bar.look !== 'lent' && !bar.isSlice)) {
      const draft = isOnOutline ? timeline.draft : edit;
      return draft && canChange(draft, part) ? { draft, part, time } : undefined;
    }
    const draft = this.scroller.contains(target) ? bookingAt(timeline, line, time) : undefined;
    return draft && { draft, part: 'new', time };
  }

  /** Says why nothing happens, if the press is on a lease that has started. */
  private explainIfStarted({ first }: Press): void {
    const { line } = this.positionOf(first);
    const bar = this.barAt(line, first.target as Element);
    const edit = bar && editDraftOf(bar, line);
    if (edit?.hasStarted) refuseHostMove(edit);
  }

  private begin(event: PointerEvent): void {
    const target = event.target as Element;
    const { fraction } = this.positionOf(event);
    if (this.timeline().isLocked || fraction < 0 || fraction > 1 || target.closest('.timeline-heading'))
      return;
    this.cancel();
    const [dragStart, isOnOutline] = [
      this.dragStartAt(event, target),
      target.closest('.timeline-outline') !== null,
    ];
    const press: Press = {
      first: event,
      latest: event,
      view: this.timeline().view,
      dragStart,
      isOnOutline,
      mode: 'waiting',
    };
    this.press = press;
    if (event.pointerType === 'touch')
      press.timer = window.setTimeout(
        () => (dragStart ? this.startDrag(press) : this.explainIfStarted(press)),
        LONG_PRESS_MS,
      );
  }

  private startDrag(press: Press): void {
    clearTimeout(press.timer);
    press.mode = 'dragging';
    press.timer = window.setInterval(() => this.autoScroll(press), AUTO_SCROLL.everyMs);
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
      this.timeline().show(shifted(press.view, -Math.round(across * secondsPerPixel(this.timeline()))));
    else if (Math.hypot(across, down) < DRAG_THRESHOLD_PIXELS[isTouch ? 'touch' : 'mouse']) return;
    else if (press.dragStart && (!isTouch || press.isOnOutline)) this.startDrag(press);
    else if (isTouch && Math.abs(down) > Math.abs(across)) this.end();
    else {
      clearTimeout(press.timer);
      press.mode = 'panning';
      this.board.setPointerCapture(event.pointerId);
      this.move(event);
    }
  }

  private drag(press: Press): void {
    const timeline = this.timeline();
    const dragStart = press.dragStart as DragStart;
    const { time, line } = this.positionOf(press.latest);
    const grid = snapGridOn(timeline, dragStart.draft.line, STEP_PIXELS.pointer);
    const to = { time, line: clamp(line, 0, timeline.lines.count - 1) };
    const { draft, part } = dragStart;
    const onOtherRow = draft.kind === 'edit' && part === 'body' && editOnLine(timeline, draft, to.line);
    press.draft = onOtherRow || dragDraft(dragStart, to, grid, now());
    timeline.setDraft(press.draft, !press.isOnOutline);
  }

  private autoScroll(press: Press): void {
    const timeline = this.timeline();
    const { fraction } = this.positionOf(press.latest);
    const { top, bottom } = this.scroller.getBoundingClientRect();
    const { clientY } = press.latest;
    const margin = AUTO_SCROLL.marginPixels / timeline.widthPixels;
    const across = fraction > 1 - margin ? 1 : fraction < margin && timeline.view.start > now() ? -1 : 0;
    const isLease = press.dragStart?.draft.kind === 'edit' && press.dragStart.part === 'body';
    const down =
      press.dragStart?.part === 'new' || isLease ? Number(clientY > bottom) - Number(clientY < top) : 0;
    if (across !== 0)
      timeline.show(
        shifted(timeline.view, Math.round(across * AUTO_SCROLL.pixels * secondsPerPixel(timeline))),
      );
    this.scroller.scrollTop += down * AUTO_SCROLL.pixels;
    if (across !== 0 || down !== 0) this.drag(press);
  }

  private release(): void {
    const press = this.end() as Press;
    const { mode, draft, dragStart, first, latest, isOnOutline } = press;
    if (mode === 'panning' && this.positionOf(latest).line !== this.positionOf(first).line)
      this.explainIfStarted(press);
    const timeline = this.timeline();
    const target = first.target as Element;
    if (isOnOutline) return;
    if (draft) timeline.submitDraft(draft);
    // A tap on a bar is handled by the bar's own button.
    else if (mode !== 'waiting' || target.closest('[data-key]') || !this.scroller.contains(target)) return;
    else if (timeline.selection) timeline.select();
    else timeline.setDraft(timeline.draft ? undefined : dragStart?.draft);
  }

  private cancel(): void {
    if (this.end()?.mode === 'dragging') this.timeline().setDraft();
  }

  private end(): Press | undefined {
    const { press } = this;
    clearTimeout(press?.timer);
    this.press = undefined;
    return press;
  }

  /** A sideways wheel pans. The wheel with Ctrl, or a pinch on a trackpad, zooms. */
  private wheel(event: WheelEvent): void {
    const timeline = this.timeline();
    const { view } = timeline;
    const across = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    if (event.ctrlKey || event.metaKey) {
      const factor = Math.exp(event.deltaY * ZOOM_PER_WHEEL_PIXEL);
      timeline.show(zoomed(view, lengthOf(view) * factor, this.positionOf(event).time));
    } else if (event.shiftKey || Math.abs(across) > Math.abs(event.deltaY)) {
      timeline.show(shifted(view, Math.round(across * secondsPerPixel(timeline))));
    } else return;
    event.preventDefault();
  }
}
