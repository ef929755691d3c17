// Lays notices out as mail.

import { type LeasePart, projectAddressedBy, type StatusKind } from '../../model/notice.ts';
import { wordHappening } from '../notices/happenings.ts';
import type { Reader, Told } from '../notices/readers.ts';
import { type StatusContext, wordStatus } from '../notices/statuses.ts';
import { allocationLines, MOST_LINES, type TimeFormat, timeIn } from '../notices/text.ts';

/** The settings that apply to all of a site's mail. */
export interface MailStyle {
  /** The zone for readers who have chosen none. */
  readonly timeZone: string;
  readonly publicUrl: string | undefined;
}

/** A plain-text message to one person. */
export interface Message {
  /** The id is the same on every try. It becomes the part of the Message-ID before the `@`. */
  readonly id: string;
  readonly to: string;
  readonly subject: string;
  readonly text: string;
}

type Words = Pick<Message, 'subject' | 'text'>;

function formatFor({ timeZone }: Reader, style: MailStyle): TimeFormat {
  return (time) => timeIn(timeZone ?? style.timeZone, time);
}

function linkTo({ publicUrl }: MailStyle, path: string): string[] {
  return publicUrl ? [`${publicUrl}/#/${path}`] : [];
}

function layOut(subject: string, paragraphs: readonly (string | readonly string[])[], cause: string): Words {
  const all = [...paragraphs.flat(), `-- \nLeasehold sent this because ${cause}.`];
  return { subject, text: `${all.join('\n\n')}\n` };
}

function causeFor({ to }: Reader, own: string): string {
  const project = projectAddressedBy(to);
  return project === null ? own : `this is the address of the project ${project}`;
}

function holdingsIn({ isHolder, allocations }: LeasePart): string {
  return [isHolder ? 'It holds:' : 'Your part of it:', ...allocationLines(allocations)].join('\n');
}

export function statusMail(
  reader: Reader,
  kind: StatusKind,
  context: StatusContext,
  style: MailStyle,
): Words {
  const { part } = context;
  const { subject, facts, path, nextStep } = wordStatus(kind, context, formatFor(reader, style));
  const role = part.isHolder ? 'you hold' : 'you were handed part of';
  return layOut(
    subject,
    [[`${subject}.`, ...facts].join('\n'), holdingsIn(part), nextStep ?? [], linkTo(style, path)],
    causeFor(reader, `${role} this lease of the project ${part.lease.project}`),
  );
}

/** Puts all that has happened into one message, so that a series or an import does not fill a mailbox. */
export function happeningsMail(reader: Reader, told: readonly Told[], style: MailStyle): Words {
  const at = formatFor(reader, style);
  const shown = told.slice(0, MOST_LINES).map((each) => wordHappening(reader, each, at));
  const paragraphs = shown.map(({ subject, facts, path }) =>
    [`${subject}.`, ...facts, ...linkTo(style, path)].join('\n'),
  );
  const rest = [`There are ${told.length - shown.length} more. To see them:`, '  leasehold notices'];
  return layOut(
    `${shown[0]?.subject}${told.length > 1 ? ` (and ${told.length - 1} more)` : ''}`,
    [paragraphs, told.length > shown.length ? [...rest, ...linkTo(style, 'notices')].join('\n') : []],
    causeFor(reader, `it concerns your account, ${reader.to}`),
  );
}
