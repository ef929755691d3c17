// The start and end fields of a form, and their state.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { durationText, type Period } from '../format/time.ts';
import { useZone } from '../state/preferences.ts';
import { DateTimeField } from './field.tsx';

export interface PeriodForm {
  /** The period that was entered. It is undefined until both times are complete and in order. */
  readonly period: Period | undefined;
  readonly texts: Readonly<Record<keyof Period, string>>;
  readonly isBackwards: boolean;
  setText(edge: keyof Period, text: string): void;
  /** Sets both fields, and returns the period so that the caller can send it. */
  set(period: Period): Period;
}

export function movedTo({ start, end }: Period, to: number): Period {
  return { start: to, end: to + end - start };
}

/** Changing the start keeps the length. A time that is not edited keeps its seconds. */
export function usePeriodForm(initial: Period): PeriodForm {
  const zone = useZone();
  const textsOf = ({ start, end }: Period): PeriodForm['texts'] => ({
    start: zone.toInput(start),
    end: zone.toInput(end),
  });
  const [{ known, texts }, setState] = useState({ known: initial, texts: textsOf(initial) });
  const set = (period: Period): Period => {
    setState({ known: period, texts: textsOf(period) });
    return period;
  };
  function setText(edge: keyof Period, text: string): void {
    const time = zone.fromInput(text);
    if (time === undefined) setState({ known, texts: { ...texts, [edge]: text } });
    else set(edge === 'start' ? movedTo(known, time) : { ...known, end: time });
  }
  const isWhole = texts.start === zone.toInput(known.start) && texts.end === zone.toInput(known.end);
  const isBackwards = isWhole && known.end <= known.start;
  return { period: isWhole && !isBackwards ? known : undefined, texts, isBackwards, setText, set };
}

interface PeriodFieldsProps {
  readonly form: PeriodForm;
  readonly labels?: readonly [start: string, end: string];
  readonly hasStarted?: boolean;
}

export function PeriodFields({ form, labels = ['Start', 'End'], hasStarted }: PeriodFieldsProps): VNode {
  const { period, texts, isBackwards, setText } = form;
  return (
    <div class="columns window-fields">
      <DateTimeField
        label={labels[0]}
        path="start"
        required
        disabled={hasStarted}
        hint={hasStarted && 'It has started.'}
        value={texts.start}
        onChange={(text) => setText('start', text)}
      />
      <DateTimeField
        label={labels[1]}
        path="end"
        required
        hint={period && `${durationText(period.end - period.start)} in all`}
        error={isBackwards ? 'Choose a time after the start.' : undefined}
        value={texts.end}
        onChange={(text) => setText('end', text)}
      />
    </div>
  );
}
