import { type Command, Option } from 'commander';
import type { Client } from '../../client/client.ts';
import { collect, type Job, type Lease, type LeaseholdEvent } from '../../client/index.ts';
import { EVENT_TYPES, type EventType } from '../../model/event-types.ts';
import { ParseError } from '../../model/refusal.ts';
import type { Clock } from '../../terminal/clock.ts';
import { atLeast, flag, once, words } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { escapeControls, padded } from '../../terminal/text.ts';
import { commandAdder } from '../command-tree.ts';
import { capacityText } from '../display/lease.ts';
import { amountsText, demandText, placesText, titleOf } from '../display/values.ts';
import { entryStatusText, wishText } from '../display/waitlist.ts';
import type { Session } from '../session.ts';

interface EventFlags {
  readonly follow?: boolean;
  readonly type?: readonly EventType[];
  readonly after?: number;
  readonly last?: number;
}

export function addEventsCommand(program: Command, terminal: Terminal): void {
  const add = commandAdder(program, terminal);
  add({
    usage: 'events',
    description: 'list what has happened, oldest first, or follow it live',
    flags: [
      new Option('-f, --follow', 'print new events as they happen; with --json, one object a line'),
      typeFlag(),
      flag('--after <seq>', 'only those after this number', once(atLeast(0))),
      flag('-n, --last <count>', 'only the latest few', once(atLeast(1))).conflicts('after'),
    ],
    examples: ['leasehold events --last 20', 'leasehold events --follow --type job,lease.active'],
    run: (session, flags: EventFlags) => (flags.follow ? follow(session, flags) : list(session, flags)),
  });
}

async function headOf(client: Client): Promise<number> {
  return (await client.projects.list({ limit: 1 })).seq;
}

/**
 * Returns the last `count` events. The API pages only forwards, and the caller may not see most events, so
 * each try starts further back.
 */
async function latest(client: Client, { type }: EventFlags, count: number): Promise<LeaseholdEvent[]> {
  const head = await headOf(client);
  for (let span = count; ; span *= 8) {
    const events = await collect(client.events.all({ type, after: span < head ? head - span : undefined }));
    if (events.length >= count || span >= head) return events.slice(-count);
  }
}

async function list({ client, clock, json, print, hint }: Session, flags: EventFlags): Promise<void> {
  const { type, after, last } = flags;
  const items = await (last ? latest(client, flags, last) : collect(client.events.all({ type, after })));
  if (items.length === 0 && !json) hint('No events found.');
  else print({ items }, () => [eventHeader(clock), ...items.map((event) => eventLine(event, clock))]);
}

async function follow({ client, clock, json, terminal, hint }: Session, flags: EventFlags): Promise<void> {
  const show = (event: LeaseholdEvent): void =>
    terminal.out(json ? escapeControls(JSON.stringify(event)) : eventLine(event, clock));
  const head = await headOf(client);
  const earlier = flags.last ? await latest(client, flags, flags.last) : [];
  const after = flags.after ?? earlier.at(-1)?.seq ?? head;
  if (!json) terminal.out(eventHeader(clock));
  for (const event of earlier) show(event);
  let isDisconnected = false;
  const onReconnect = (error?: Error): void => {
    if (error && !isDisconnected) hint('Lost the server. Waiting for it; no event will be missed.');
    isDisconnected = error !== undefined;
  };
  const events = client.events.follow({ after, type: flags.type }, { signal: terminal.closed, onReconnect });
  for await (const event of events) {
    isDisconnected = false;
    show(event);
  }
}

function types(text: string, previous: EventType[] = []): EventType[] {
  const named = words(text).flatMap((word) => {
    const found = EVENT_TYPES.filter(
      (type) => type === word || type.startsWith(`${word.replace(/\.\*$/, '')}.`),
    );
    if (found.length > 0) return found;
    throw new ParseError(`${JSON.stringify(word)} is not one of ${EVENT_TYPES.join(', ')}`);
  });
  return [...new Set([...previous, ...named])];
}

export function typeFlag(): Option {
  return flag(
    '-t, --type <types>',
    'only these, such as lease.active, or all of lease, waitlist, job or provider',
    types,
  );
}

/** The column widths are fixed, because later lines must line up with those already printed. */
const WIDTHS = [6, 23, 16, 16];

function alignedLine(clock: Clock, [seq = '', ...cells]: readonly string[]): string {
  const widths = WIDTHS.with(1, Math.max(WIDTHS[1] ?? 0, clock.columnTitle('TIME').length));
  const rest = cells.map((cell, index) => padded(escapeControls(cell), widths[index + 1] ?? 0));
  return [padded(seq, widths[0] ?? 0, 'right'), ...rest].join('  ');
}

function eventHeader(clock: Clock): string {
  return alignedLine(clock, ['SEQ', clock.columnTitle('TIME'), 'TYPE', 'ACTOR', 'ABOUT']);
}

function eventLine(event: LeaseholdEvent, clock: Clock): string {
  const { seq, time, type, actor, reason } = event;
  const text = `${about(event, clock)}${reason === null ? '' : ` (reason: ${JSON.stringify(reason)})`}`;
  return alignedLine(clock, [String(seq), clock.local(time, 'second'), type, actor, text]);
}

function about({ data }: LeaseholdEvent, clock: Clock): string {
  if ('waitingFor' in data) return `${titleOf(data)}: ${wishText(data, clock)}; ${entryStatusText(data)}`;
  if ('reservations' in data) return `${titleOf(data)}: ${capacityText(data)}, ${windowText(data, clock)}`;
  if ('reclaims' in data) return `${titleOf(data)}: ${jobText(data, clock)}`;
  if ('want' in data) return `${data.lease ? 'lease' : 'job'} on ${data.provider}: ${data.want}`;
  return `${data.name}: ${[data.status, amountsText(data.resources)].filter(Boolean).join(', ')}`;
}

function windowText({ start, end }: Pick<Lease, 'start' | 'end'>, clock: Clock): string {
  return `${clock.local(start)} until ${end === null ? 'released' : clock.local(end)}`;
}

function jobText(job: Job, clock: Clock): string {
  if (job.deadline !== null) return `must leave by ${clock.local(job.deadline)}; ${job.reason}`;
  return job.allocations.length > 0
    ? `on ${placesText(job.allocations, 2)}`
    : (job.reason ?? demandText(job));
}
