// The subject and text of each kind of mail.

import { Temporal } from 'temporal-polyfill';
import type { Allocation } from '../../model/allocation.ts';
import type { LetterKind } from '../../model/delivery.ts';
import { endOf, idleReleaseAt } from '../../model/lease.ts';
import { hasStarted, isUsable } from '../../model/lease-status.ts';
import { formatDuration } from '../../model/time/durations.ts';
import { formatResources } from '../../model/values/amounts.ts';
import { brokenProviders, type Recipient, warningsFor } from './rules.ts';

const MOST_LINES = 50;
const MOST_ITEMS = 16;
const WEEKDAYS = 'Mon Tue Wed Thu Fri Sat Sun'.split(' ');
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

/** Puts a user's text on one line, so that it can forge neither a header nor a paragraph of ours. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, ' ');
}

/**
 * Formats a time like `Mon 1 Mar 2027, 09:00 UTC+01:00`. The offset is clear where a name such as `CST`, or
 * an hour that repeats, is not.
 */
function timeIn(timeZone: string, seconds: number): string {
  const at = Temporal.Instant.fromEpochMilliseconds(seconds * 1000).toZonedDateTimeISO(timeZone);
  const clock = at.toPlainTime().toString({ smallestUnit: at.second === 0 ? 'minute' : 'second' });
  const zone = at.offsetNanoseconds === 0 ? 'UTC' : `UTC${at.offset}`;
  return `${WEEKDAYS[at.dayOfWeek - 1]} ${at.day} ${MONTHS[at.month - 1]} ${at.year}, ${clock} ${zone}`;
}

function truncateList(texts: readonly string[], most: number): string[] {
  return texts.length > most ? [...texts.slice(0, most), `and ${texts.length - most} more`] : [...texts];
}

function lineOf({ provider, resources, items = {}, whole, role, broken }: Allocation): string {
  const named = Object.entries(items).map(
    ([name, own]) => `${name} ${truncateList(own, MOST_ITEMS).join(', ')}`,
  );
  const share = whole ? ['whole host'] : [formatResources(resources), ...named];
  return oneLine(`${provider}: ${[...share, role ?? [], broken ? 'BROKEN' : []].flat().join('; ')}`);
}

/** Returns a line for each allocation, with the broken ones first. */
function describeAllocations(allocations: readonly Allocation[]): string {
  const ordered = allocations.toSorted((a, b) => Number(b.broken ?? false) - Number(a.broken ?? false));
  return truncateList(ordered.map(lineOf), MOST_LINES)
    .map((line) => `  ${line}`)
    .join('\n');
}

/** The settings that apply to all of a site's mail. */
export interface MailStyle {
  readonly timeZone: string;
  readonly publicUrl: string | undefined;
}

interface MessageContext {
  readonly recipient: Recipient;
  /** The latest end to which the lease could be extended. It is set only in the warning to a holder. */
  readonly latestEnd: number | null;
  readonly style: MailStyle;
}

/**
 * The parts of a message:
 * - `headline` follows the lease's name in the subject.
 * - `facts` are for every recipient.
 * - `advice` is only for the holder.
 * - `request` is what an assignee may ask the holder to do.
 */
interface MessageParts {
  readonly headline: string;
  readonly facts: readonly string[];
  readonly advice: string;
  readonly request?: string;
}

type Template = (context: MessageContext, at: (seconds: number) => string) => MessageParts;

function command({ lease }: Recipient, verb: string, ...words: string[]): string {
  return ['\n  leasehold leases', verb, lease.id, ...words].join(' ');
}

const ready: Template = ({ recipient }, at) => {
  const { end, renewBy, releaseIfIdleSeconds: idleSeconds } = recipient.lease;
  return {
    headline: 'is ready',
    facts: [
      end === null ? 'It lasts until it is released.' : `It lasts until ${at(end)}.`,
      renewBy === null ? [] : `It ends at ${at(renewBy)} unless it is renewed.`,
      idleSeconds === null ? [] : `It is released if it is idle for ${formatDuration(idleSeconds)}.`,
    ].flat(),
    advice: `If you finish early, release it for others:${command(recipient, 'release')}`,
  };
};

const ending: Template = ({ recipient, latestEnd }, at) => {
  const end = endOf(recipient.lease);
  const extend = `To keep it longer:${command(recipient, 'extend', '--by 1h --or-latest')}`;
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

const idle: Template = ({ recipient }, at) => {
  const { lease } = recipient;
  return {
    headline: `is idle, and will be released at ${at(idleReleaseAt(lease) as number)}`,
    facts: [`Nothing has used it since ${at(lease.idleSince as number)}.`, 'To keep it, use it before then.'],
    advice: `If you no longer need it, release it now:${command(recipient, 'release')}`,
  };
};

const degraded: Template = ({ recipient }, at) => {
  const { lease } = recipient;
  const replace = command(recipient, 'replace', brokenProviders(recipient)[0] as string);
  return {
    headline: 'is degraded',
    facts: [
      'What is marked BROKEN has failed, has shrunk or is under maintenance.',
      hasStarted(lease) ? [] : `The lease still starts at ${at(lease.start)}.`,
      'It mends itself when capacity returns.',
    ].flat(),
    advice: `To see the cause, and to ask for another provider:${command(recipient, 'show')}${replace}`,
    request: 'replace what is broken',
  };
};

const warning: Template = ({ recipient }, at) => {
  const warnings = warningsFor(recipient);
  const lines = warnings.map(({ provider, message, until }) =>
    oneLine(
      `${provider}: ${message}.${until === null ? '' : ` Unless it recovers, what it has lost is given up at ${at(until)}.`}`,
    ),
  );
  const isRunning = isUsable(recipient.lease);
  return {
    headline: isRunning ? 'is at risk' : 'cannot start yet',
    facts: [
      ...truncateList(lines, MOST_LINES),
      isRunning
        ? 'Nothing has been stopped. Save your work if you can.'
        : 'It starts by itself once that is mended, or once it can move.',
    ],
    advice: `To ask for another provider now:${command(recipient, 'replace', warnings[0]?.provider as string)}`,
    request: 'replace the provider',
  };
};

const TEMPLATES: Readonly<Record<LetterKind, Template>> = { ready, ending, idle, degraded, warning };

export function renderMessage(kind: LetterKind, context: MessageContext): Pick<Message, 'subject' | 'text'> {
  const { recipient, style } = context;
  const { id, name, project, user } = recipient.lease;
  const { headline, facts, advice, request } = TEMPLATES[kind](context, (time) =>
    timeIn(style.timeZone, time),
  );
  const subject = `Lease ${name === null ? id.slice(0, 8) : `"${oneLine(name)}"`} ${headline}`;
  const asking = request ? `${user ?? `A lead of ${project}`} may be able to ${request}.` : [];
  const paragraphs = [
    [`${subject}.`, ...facts].join('\n'),
    `${recipient.isHolder ? 'It holds' : 'Your part of it'}:\n${describeAllocations(recipient.allocations)}`,
    recipient.isHolder ? advice : asking,
    style.publicUrl ? `${style.publicUrl}/#/leases/${id}` : [],
    `-- \nLeasehold sent this because ${recipient.isHolder ? 'you hold' : 'you were handed part of'} this lease of the project ${project}.`,
  ];
  return { subject, text: `${paragraphs.flat().join('\n\n')}\n` };
}

/** A plain-text message to one person. */
export interface Message {
  /** The id is the same on every try. It becomes the part of the Message-ID before the `@`. */
  readonly id: string;
  readonly to: string;
  readonly subject: string;
  readonly text: string;
}
