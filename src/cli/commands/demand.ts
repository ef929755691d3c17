import { type Command, Option } from 'commander';
import type { DemandItem, DemandQuery, UnmetRequest } from '../../client/index.ts';
import { flag } from '../../terminal/flags.ts';
import { type Column, table } from '../../terminal/output.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { commandAdder } from '../command-tree.ts';
import { demandText, durationText, hoursText } from '../display/values.ts';
import { printList, type Session } from '../session.ts';
import { type PeriodFlags, periodFlags, periodFrom } from './usage.ts';

interface DemandFlags extends PeriodFlags {
  readonly project?: string;
  readonly requests?: boolean;
}

export function addDemandCommand(program: Command, terminal: Terminal): void {
  const add = commandAdder(program, terminal);
  add({
    usage: 'demand',
    description: 'sum what was refused or had to wait, by class and selector',
    flags: [
      ...periodFlags(),
      flag('-p, --project <name>', 'only this project'),
      new Option('--requests', 'list each request'),
    ],
    examples: ['leasehold demand --last 90d', 'leasehold demand --month last --requests'],
    run(session, flags: DemandFlags) {
      const query = { ...periodFrom(flags, session.clock), project: flags.project };
      return flags.requests ? list(session, query) : report(session, query);
    },
  });
}

const COUNTS = ['people', 'requests', 'refused', 'limited'] as const;

const SUM_COLUMNS: readonly Column<DemandItem>[] = [
  { title: 'CLASS', cell: (item) => item.class },
  { title: 'WHERE', cell: ({ where }) => where ?? '' },
  ...COUNTS.map(
    (name): Column<DemandItem> => ({
      title: name.toUpperCase(),
      cell: (item) => String(item[name]),
      align: 'right',
    }),
  ),
  { title: 'HOURS', cell: (item) => hoursText(item.class, item.hours), align: 'right' },
  { title: 'MEDIAN WAIT', cell: ({ medianWait }) => durationText(medianWait), align: 'right' },
  { title: 'LONGEST', cell: ({ longestWait }) => durationText(longestWait), align: 'right' },
];

async function report({ client, clock, print }: Session, query: DemandQuery): Promise<void> {
  const demand = await client.demand.get(query);
  const range = `from ${clock.local(demand.from)} to ${clock.withZone(demand.to)}`;
  print(demand, () =>
    demand.items.length === 0
      ? `Nothing was refused or had to wait ${range}.`
      : [`Unmet demand ${range}`, '', ...table(demand.items, SUM_COLUMNS)],
  );
}

function list(session: Session, query: DemandQuery): Promise<void> {
  const { client, clock } = session;
  const columns: readonly Column<UnmetRequest>[] = [
    { title: clock.columnTitle('ASKED'), cell: ({ askedAt }) => clock.local(askedAt) },
    { title: 'PROJECT', cell: ({ project }) => project },
    { title: 'USER', cell: ({ user }) => user ?? '' },
    { title: 'KIND', cell: ({ kind }) => kind },
    { title: 'WANTED', cell: ({ reservations }) => reservations.map(demandText).join(' + ') },
    { title: 'START', cell: ({ start }) => clock.local(start) },
    { title: 'FOR', cell: ({ duration }) => durationText(duration) },
    {
      title: 'OUTCOME',
      cell: ({ outcome, cause }) => (cause === 'no-capacity' ? outcome : `${outcome} (limit)`),
    },
    { title: 'WAIT', cell: ({ wait }) => durationText(wait) },
  ];
  return printList(
    session,
    client.demand.requests.all(query),
    () => columns,
    'Nothing was refused or had to wait.',
  );
}
