import type { VNode } from 'preact';
import { type Period, secondsOf } from '../format/time.ts';
import { Refusal } from '../parts/refusal.tsx';
import { movedTo, type WindowForm } from '../parts/window-form.tsx';
import type { Action } from '../state/action.ts';

interface WindowRefusalProps {
  readonly form: WindowForm;
  readonly action: Action<[Period]>;
  readonly currentEnd?: string | null;
}

/** Why a window was refused. Taking an alternative sends it. */
export function WindowRefusal({ form: { span, set }, action, currentEnd }: WindowRefusalProps): VNode {
  const send = (other: Period): Promise<void> => action.run(set(other));
  return (
    <Refusal
      error={action.error}
      currentEnd={currentEnd}
      onStart={span && ((start) => send(movedTo(span, secondsOf(start))))}
      onEnd={span && ((end) => send({ ...span, end: secondsOf(end) }))}
      onDuration={span && ((seconds) => send({ ...span, end: span.start + seconds }))}
    />
  );
}
