import { type Command, Option } from 'commander';
import type { Client } from '../../client/client.ts';
import { collect, type EventType, type LeaseholdEvent } from '../../client/index.ts';
import { atLeast, flag, once } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { harmless } from '../../terminal/text.ts';
import { eventHeader, eventLine } from '../display/event.ts';
import { typeFlag } from '../flags/event-types.ts';
import type { Session } from '../session.ts';
import { commandsOf } from './group.ts';

interface EventFlags {
  readonly follow?: boolean;
  readonly type?: readonly EventType[];
  readonly after?: number;
  readonly last?: number;
}

export function addEventsCommand(program: Command, terminal: Terminal): void {
  const add = commandsOf(program, terminal);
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

/** Events are paged forwards, and most may be someone else's, so this looks ever further back. */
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
    terminal.out(json ? harmless(JSON.stringify(event)) : eventLine(event, clock));
  const head = await headOf(client);
  const earlier = flags.last ? await latest(client, flags, flags.last) : [];
  const after = flags.after ?? earlier.at(-1)?.seq ?? head;
  if (!json) terminal.out(eventHeader(clock));
  for (const event of earlier) show(event);
  let isCutOff = false;
  const onReconnect = (error?: Error): void => {
    if (error && !isCutOff) hint('Lost the server. Waiting for it; no event will be missed.');
    isCutOff = error !== undefined;
  };
  const events = client.events.follow({ after, type: flags.type }, { signal: terminal.closed, onReconnect });
  for await (const event of events) {
    isCutOff = false;
    show(event);
  }
}
