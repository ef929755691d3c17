// Explains why a request does not fit or is over a limit, and offers alternatives that would work.
import type { ComponentChildren, VNode } from 'preact';
import type { Forecast, LimitFinding, Problem, ReservationForecast } from '../../client/index.ts';
import { parseDuration } from '../../model/time/durations.ts';
import { isForLackOfRoom, refusalText } from '../format/errors.ts';
import { numberText } from '../format/text.ts';
import { durationText, HOUR, secondsOf } from '../format/time.ts';
import type { Zone } from '../format/zone.ts';
import { useZone } from '../state/preferences.ts';
import { Button } from './button.tsx';
import { ErrorNotice, Notice } from './messages.tsx';

/** The details of a refused request, or of a forecast that does not fit. */
export type RefusalDetails = Partial<
  Pick<Problem, 'limit' | 'reservations' | 'earliestStart' | 'latestEnd' | 'waitlist'>
>;

/** An alternative is offered only if it exists and its handler is given. */
interface Handlers {
  readonly onStart?: ((earliestStart: string) => void) | undefined;
  readonly onEnd?: ((latestEnd: string) => void) | undefined;
  /** Called with the number of copies that fit, and the index of their reservation. */
  readonly onCount?: ((count: number, index: number) => void) | undefined;
  /** Called with the longest duration that a limit allows. */
  readonly onDuration?: ((seconds: number) => void) | undefined;
  /** What was requested. If it is given, a cap or a budget also offers fewer copies or a shorter lease. */
  readonly asked?: { readonly count: number; readonly seconds: number } | undefined;
  /** The lease's current end. A `latestEnd` is offered only if it is later. */
  readonly currentEnd?: string | null | undefined;
}

interface RefusalProps extends Handlers {
  /** The error of a call. An error that is not a refusal is shown as a plain error. */
  readonly error?: unknown;
  readonly forecast?: (Forecast & Pick<Problem, 'earliestStart'>) | undefined;
  /** Further steps, which follow the alternatives. */
  readonly children?: ComponentChildren;
}

type Alternative = readonly [label: string, take: () => void];

/** Returns the fraction of a request that still fits within a cap or a budget. */
function shareWithin({ allowed, used, asked }: LimitFinding): number {
  return typeof asked === 'number' ? (Number(allowed) - Number(used ?? 0)) / asked : 0;
}

function countWithin(limit: LimitFinding, count = 0): number {
  return Math.floor(count * shareWithin(limit) + 1e-9);
}

function secondsWithin(limit: LimitFinding, seconds = 0): number {
  if (limit.rule === 'maxDuration') return parseDuration(String(limit.allowed));
  return limit.rule === 'budget' ? Math.floor((seconds * shareWithin(limit)) / HOUR + 1e-9) * HOUR : 0;
}

function countThatFits(found: ReservationForecast | undefined): number {
  return found && found.possible < found.requested ? found.possible : 0;
}

function alternativesTo(findings: RefusalDetails, handlers: Handlers, zone: Zone): Alternative[] {
  const { earliestStart, latestEnd, limit, reservations = [] } = findings;
  const { onStart, onEnd, onCount, onDuration, currentEnd, asked } = handlers;
  const found: Alternative[] = [];
  if (onEnd && latestEnd && secondsOf(latestEnd) > secondsOf(currentEnd ?? 0))
    found.push([`End ${zone.dayAndTime(latestEnd)} instead`, () => onEnd(latestEnd)]);
  if (onStart && earliestStart)
    found.push([`Start ${zone.dayAndTime(earliestStart)} instead`, () => onStart(earliestStart)]);
  const index = Math.max(
    0,
    reservations.findIndex(({ possible, requested }) => possible < requested),
  );
  const count = limit ? countWithin(limit, asked?.count) : countThatFits(reservations[index]);
  if (onCount && count > 0) found.push([`Take ${numberText(count)} instead`, () => onCount(count, index)]);
  const seconds = limit ? secondsWithin(limit, asked?.seconds) : 0;
  if (onDuration && seconds > 0)
    found.push([`Shorten to ${durationText(seconds)}`, () => onDuration(seconds)]);
  return found;
}

export function refusalDetails({ error, forecast }: RefusalProps): RefusalDetails | undefined {
  if (error === undefined) return forecast?.fits === false ? forecast : undefined;
  return isForLackOfRoom(error) ? error.problem : undefined;
}

/** Shows a refusal's cause, with a button for each alternative. It is empty if the request fits. */
export function Refusal(props: RefusalProps): VNode {
  const zone = useZone();
  const findings = refusalDetails(props);
  if (!findings) return <ErrorNotice error={props.error} />;
  const alternatives = alternativesTo(findings, props, zone);
  const otherwise = findings.limit ? 'You can ask for less.' : 'You can ask for less, or try another time.';
  return (
    <Notice
      tone="warn"
      isAlert
      title={findings.limit ? 'That is over a limit of your project' : 'That does not fit'}
    >
      <p>{refusalText(findings, zone)}</p>
      {alternatives.length === 0 ? (
        <p>{otherwise}</p>
      ) : (
        <div class="row">
          {alternatives.map(([label, take]) => (
            <Button key={label} onClick={take}>
              {label}
            </Button>
          ))}
        </div>
      )}
      {props.children}
    </Notice>
  );
}
