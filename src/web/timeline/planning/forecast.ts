import type { Forecast } from '../../../client/index.ts';
import { CALENDAR_CHANGES } from '../../state/live.ts';
import { useLoad } from '../../state/load.ts';

/** A plan that is still moving is not asked about. */
const REST_MS = 90;

/** Neither is there while the answer for the present plan is on its way. */
export interface Verdict {
  readonly forecast?: Forecast | undefined;
  readonly error?: unknown;
}

/** Keeps a forecast in step with `question`, which says in full what is asked. Undefined asks nothing. */
export function useVerdict(
  question: unknown,
  ask: (signal: AbortSignal) => Promise<Forecast> | undefined,
): Verdict {
  const { data, error, isLoading } = useLoad(
    async (signal) => {
      if (question === undefined) return undefined;
      await new Promise((rested) => setTimeout(rested, REST_MS));
      return signal.aborted ? undefined : ask(signal);
    },
    [JSON.stringify(question)],
    question === undefined ? [] : CALENDAR_CHANGES,
  );
  return isLoading ? {} : { forecast: error === undefined ? data : undefined, error };
}

export function toneOf({ forecast, error }: Verdict): 'neutral' | 'good' | 'bad' {
  return forecast?.fits ? 'good' : forecast || error !== undefined ? 'bad' : 'neutral';
}
