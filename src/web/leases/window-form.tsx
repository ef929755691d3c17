import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Lease } from '../../client/index.ts';
import { DAY, durationText, HOUR, secondsOf } from '../format/time.ts';
import type { Zone } from '../format/zone.ts';
import { DateTimeField } from '../parts/field.tsx';
import { now } from '../state/now.ts';
import { useZone } from '../state/zone.ts';

export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface WindowForm {
  /** Undefined until both times are whole, and in order. */
  readonly span: Span | undefined;
  readonly texts: Readonly<Record<keyof Span, string>>;
  readonly isBackwards: boolean;
  setText(edge: keyof Span, text: string): void;
  /** Returns what it was given, to be sent. */
  set(span: Span): Span;
}

/** An open-ended lease counts as an hour long. */
export function spanOf({ start, end }: Lease): Span {
  return { start: secondsOf(start), end: end === null ? secondsOf(start) + HOUR : secondsOf(end) };
}

export function movedTo({ start, end }: Span, to: number): Span {
  return { start: to, end: to + end - start };
}

/** The lease's window, whole steps of days later at the same local time, once both it and now are past. */
export function nextLike(lease: Lease, stepDays: number, zone: Zone): Span {
  const span = spanOf(lease);
  const step = stepDays * DAY;
  const later = span.start + Math.ceil((Math.max(span.end, now() + HOUR) - span.start) / step) * step;
  const start = later + zone.offsetSeconds(span.start) - zone.offsetSeconds(later);
  const minutes = Math.max(1, Math.round((span.end - span.start) / 60));
  return movedTo({ start: 0, end: minutes * 60 }, start - (start % 60));
}

/** A start and an end. Moving the start keeps the length, and a time that is left alone keeps its seconds. */
export function useWindowForm(initial: Span): WindowForm {
  const zone = useZone();
  const textsOf = ({ start, end }: Span): WindowForm['texts'] => ({
    start: zone.toInput(start),
    end: zone.toInput(end),
  });
  const [{ known, texts }, setState] = useState({ known: initial, texts: textsOf(initial) });
  const set = (span: Span): Span => {
    setState({ known: span, texts: textsOf(span) });
    return span;
  };
  function setText(edge: keyof Span, text: string): void {
    const time = zone.fromInput(text);
    if (time === undefined) setState({ known, texts: { ...texts, [edge]: text } });
    else set(edge === 'start' ? movedTo(known, time) : { ...known, end: time });
  }
  const isWhole = texts.start === zone.toInput(known.start) && texts.end === zone.toInput(known.end);
  const isBackwards = isWhole && known.end <= known.start;
  return { span: isWhole && !isBackwards ? known : undefined, texts, isBackwards, setText, set };
}

interface WindowFieldsProps {
  readonly form: WindowForm;
  readonly labels?: readonly [start: string, end: string];
  readonly hasStarted?: boolean;
}

export function WindowFields({ form, labels = ['Start', 'End'], hasStarted }: WindowFieldsProps): VNode {
  const { span, texts, isBackwards, setText } = form;
  return (
    <div class="columns window-fields">
      <DateTimeField
        label={labels[0]}
        required
        disabled={hasStarted}
        hint={hasStarted && 'It has started.'}
        value={texts.start}
        onChange={(text) => setText('start', text)}
      />
      <DateTimeField
        label={labels[1]}
        required
        hint={span && `${durationText(span.end - span.start)} in all`}
        error={isBackwards ? 'Choose a time after the start.' : undefined}
        value={texts.end}
        onChange={(text) => setText('end', text)}
      />
    </div>
  );
}
