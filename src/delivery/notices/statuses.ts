// The words of the notices that say how a lease is.

import { endOf, idleReleaseAt } from '../../model/lease.ts';
import { hasStarted, isUsable } from '../../model/lease-status.ts';
import { brokenProviders, type LeasePart, type StatusKind, warningsFor } from '../../model/notice.ts';
import { formatDuration } from '../../model/time/durations.ts';
import { MOST_LINES, oneLine, type TimeFormat, titleOf, truncateList, type Wording } from './text.ts';

export interface StatusContext {
  readonly part: LeasePart;
  /** The latest end to which the lease could be extended. It is set only in the mailed warning to a holder. */
  readonly latestEnd: number | null;
}

/**
 * The parts of a notice:
 * - `headline` follows the lease's name in the subject.
 * - `facts` are for every reader.
 * - `advice` is only for the holder.
 * - `request` is what an assignee may ask the holder to do.
 */
interface Parts {
  readonly headline: string;
  readonly facts: readonly string[];
  readonly advice: string;
  readonly request?: string;
}

type Template = (context: StatusContext, at: TimeFormat) => Parts;

function command({ lease }: LeasePart, verb: string, ...words: string[]): string {
  return ['\n  leasehold leases', verb, lease.id, ...words].join(' ');
}

const ready: Template = ({ part }, at) => {
  const { end, renewBy, releaseIfIdleSeconds: idleSeconds } = part.lease;
  return {
    headline: 'is ready',
    facts: [
      end === null ? 'It lasts until it is released.' : `It lasts until ${at(end)}.`,
      renewBy === null ? [] : `It ends at ${at(renewBy)} unless it is renewed.`,
      idleSeconds === null ? [] : `It is released if it is idle for ${formatDuration(idleSeconds)}.`,
    ].flat(),
    advice: `If you finish early, release it for others:${command(part, 'release')}`,
  };
};

const ending: Template = ({ part, latestEnd }, at) => {
  const end = endOf(part.lease);
  const extend = `To keep it longer:${command(part, 'extend', '--by 1h --or-latest')}`;
  function advice(latest: number): string {
    if (latest === Infinity) return `As of now, nothing stands in the way of an extension.\n${extend}`;
    if (latest > end) return `As of now, the latest end that it could have is ${at(latest)}.\n${extend}`;
    return 'As of now, it cannot be extended. If you need more time, book another.';
  }
  return {
    headline: `ends at ${at(end)}`,
    facts: ['Save your work before then: whatever still runs may be stopped.'],
    advice: advice(latestEnd ?? end),
    request: 'extend it',
  };
};

const idle: Template = ({ part }, at) => {
  const { lease } = part;
  return {
    headline: `is idle, and will be released at ${at(idleReleaseAt(lease) as number)}`,
    facts: [`Nothing has used it since ${at(lease.idleSince as number)}.`, 'To keep it, use it before then.'],
    advice: `If you no longer need it, release it now:${command(part, 'release')}`,
  };
};

const degraded: Template = ({ part }, at) => {
  const { lease } = part;
  const replace = command(part, 'replace', brokenProviders(part)[0] as string);
  return {
    headline: 'is degraded',
    facts: [
      'What is marked BROKEN has failed, has shrunk or is under maintenance.',
      hasStarted(lease) ? [] : `The lease still starts at ${at(lease.start)}.`,
      'It mends itself when capacity returns.',
    ].flat(),
    advice: `To see the cause, and to ask for another provider:${command(part, 'show')}${replace}`,
    request: 'replace what is broken',
  };
};

const warning: Template = ({ part }, at) => {
  const warnings = warningsFor(part);
  const lines = warnings.map(({ provider, message, until }) =>
    oneLine(
      `${provider}: ${message}.${until === null ? '' : ` Unless it recovers, what it has lost is given up at ${at(until)}.`}`,
    ),
  );
  const isRunning = isUsable(part.lease);
  return {
    headline: isRunning ? 'is at risk' : 'cannot start yet',
    facts: [
      ...truncateList(lines, MOST_LINES),
      isRunning
        ? 'Nothing has been stopped. Save your work if you can.'
        : 'It starts by itself once that is mended, or once it can move.',
    ],
    advice: `To ask for another provider now:${command(part, 'replace', warnings[0]?.provider as string)}`,
    request: 'replace the provider',
  };
};

const TEMPLATES: Readonly<Record<StatusKind, Template>> = { ready, ending, idle, degraded, warning };

/** `nextStep` holds only while the lease is as it was, so mail has it and the list of notices does not. */
export function wordStatus(
  kind: StatusKind,
  context: StatusContext,
  at: TimeFormat,
): Wording & { readonly nextStep: string | null } {
  const { lease, isHolder } = context.part;
  const { headline, facts, advice, request } = TEMPLATES[kind](context, at);
  const asking = request ? `${lease.user ?? `A lead of ${lease.project}`} may be able to ${request}.` : null;
  return {
    subject: `${titleOf('Lease', lease)} ${headline}`,
    facts,
    path: `leases/${lease.id}`,
    nextStep: isHolder ? advice : asking,
  };
}
