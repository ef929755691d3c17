import type { VNode } from 'preact';
import { type Forecast, LeaseholdError, type Problem } from '../../client/index.ts';
import { parseDuration } from '../../model/durations.ts';
import { sentence } from '../format/errors.ts';
import { limitText, shortageText } from '../format/refusal.ts';
import { durationText, secondsOf } from '../format/time.ts';
import { numberText } from '../format/words.ts';
import type { Zone } from '../format/zone.ts';
import { useZone } from '../state/zone.ts';
import { Button } from './button.tsx';
import { ErrorNotice, Notice } from './notice.tsx';

/** What a refused request, or a forecast that does not fit, tells. */
type Findings = Partial<Pick<Problem, 'detail' | 'limit' | 'reservations' | 'earliestStart' | 'latestEnd'>>;

/** An alternative is offered only if there is one, and a handler for it. */
interface Handlers {
  readonly onStart?: ((earliestStart: string) => void) | undefined;
  readonly onEnd?: ((latestEnd: string) => void) | undefined;
  /** With the number of copies that fit, and their reservation's index. */
  readonly onCount?: ((count: number, index: number) => void) | undefined;
  /** With the longest that a limit allows. */
  readonly onDuration?: ((seconds: number) => void) | undefined;
  /** The end that the lease has now. No `latestEnd` up to it is offered. */
  readonly currentEnd?: string | null | undefined;
}

interface RefusalProps extends Handlers {
  /** What a call threw. Any other error than a refusal is shown as it is. */
  readonly error?: unknown;
  readonly forecast?: Forecast | undefined;
}

type Alternative = readonly [label: string, take: () => void];

function alternativesTo(findings: Findings, handlers: Handlers, zone: Zone): Alternative[] {
  const { earliestStart, latestEnd, limit, reservations = [] } = findings;
  const { onStart, onEnd, onCount, onDuration, currentEnd } = handlers;
  const found: Alternative[] = [];
  if (onEnd && latestEnd && secondsOf(latestEnd) > secondsOf(currentEnd ?? 0))
    found.push([`End ${zone.dayAndTime(latestEnd)} instead`, () => onEnd(latestEnd)]);
  if (onStart && earliestStart)
    found.push([`Start ${zone.dayAndTime(earliestStart)} instead`, () => onStart(earliestStart)]);
  const index = reservations.findIndex(({ possible, requested }) => possible < requested);
  const possible = reservations[index]?.possible;
  if (onCount && possible)
    found.push([`Take ${numberText(possible)} instead`, () => onCount(possible, index)]);
  if (onDuration && limit?.rule === 'maxDuration' && typeof limit.allowed === 'string') {
    const seconds = parseDuration(limit.allowed);
    found.push([`Shorten to ${durationText(seconds)}`, () => onDuration(seconds)]);
  }
  return found;
}

function causeOf({ limit, reservations, detail }: Findings, zone: Zone): string {
  if (limit) return limitText(limit, zone);
  const short = reservations?.find(({ possible, requested }) => possible < requested);
  if (short && Object.keys(short.rejectedBy).length + short.possible > 0) return shortageText(short);
  return sentence(detail ?? 'The hosts that match cannot hold all of it', zone);
}

function findingsIn({ error, forecast }: RefusalProps): Findings | undefined {
  if (error === undefined) return forecast?.fits === false ? forecast : undefined;
  const isRefusal = error instanceof LeaseholdError && ['no-capacity', 'limit-exceeded'].includes(error.code);
  return isRefusal ? error.problem : undefined;
}

/** Why there is no room, in plain words, with what would work one click away. Nothing if all is well. */
export function Refusal(props: RefusalProps): VNode {
  const zone = useZone();
  const findings = findingsIn(props);
  if (!findings) return <ErrorNotice error={props.error} />;
  const alternatives = alternativesTo(findings, props, zone);
  const otherwise = findings.limit
    ? 'Ask for less, or ask an administrator to raise the limit.'
    : 'Ask for less, or try another time.';
  return (
    <Notice
      tone="warn"
      isAlert
      title={findings.limit ? 'That is over a limit of your project' : 'That does not fit'}
    >
      <p>{causeOf(findings, zone)}</p>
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
    </Notice>
  );
}
