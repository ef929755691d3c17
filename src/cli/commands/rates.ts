import type { Command } from 'commander';
import type { Rates } from '../../client/index.ts';
import { isSameRate, parsePrice, pricedUnitText, priceText, withRate } from '../../model/statement.ts';
import { Failure, usageFailure } from '../../terminal/failure.ts';
import { flag, parseForFlag, whereFlag } from '../../terminal/flags.ts';
import { table } from '../../terminal/output.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { addGroup, commandAdder } from '../command-tree.ts';
import { type ConfirmFlags, confirm, type Session, yesFlag } from '../session.ts';

interface RateFlags {
  readonly where?: string;
  readonly borrowed?: string;
  readonly currency?: string;
}

const KEEP_THEIRS = 'Leases that are booked, and jobs that are running, keep their rates.';

export function addRatesCommand(program: Command, terminal: Terminal): void {
  const example = 'leasehold rates set gpu 3 --where model=H100 --borrowed 1 --currency EUR';
  const add = commandAdder(
    addGroup(program, 'rates', 'see and set what a resource-hour costs', example),
    terminal,
  );
  add({
    usage: 'list',
    aliases: ['ls'],
    description: 'list the rates; the first that matches a provider and a class counts',
    examples: ['leasehold rates list'],
    run: async (session) => show(session, await session.client.rates.get()),
  });
  add({
    usage: 'set <class> <price>',
    aliases: ['add'],
    description: 'set the price of a leased resource-hour; for memory, disk and storage, of a GiB-hour',
    flags: [
      whereFlag('providers'),
      flag('--borrowed <price>', 'the price for a job outside any lease (default: as it was, or the same)'),
      flag('--currency <name>', 'the currency of all rates, such as EUR or credits'),
    ],
    examples: [example, 'leasehold rates set memory 0.004'],
    run: set,
  });
  add({
    usage: 'remove <class>',
    aliases: ['rm', 'delete'],
    description: 'remove the rate that has this class and selector',
    flags: [whereFlag('providers')],
    examples: ['leasehold rates remove gpu --where model=H100'],
    run: remove,
  });
  add({
    usage: 'clear',
    description: 'remove every rate, so that new bookings are free',
    flags: [yesFlag()],
    examples: ['leasehold rates clear'],
    async run(session, flags: ConfirmFlags) {
      await confirm(session, flags, 'Remove every rate?');
      session.print(await session.client.rates.delete(), () => `Removed every rate. ${KEEP_THEIRS}`);
    },
  });
}

function show({ print }: Session, rates: Rates): void {
  print(rates, () => {
    if (rates.items.length === 0) return 'There are no rates, so everything is free.';
    return table(rates.items, [
      { title: 'CLASS', cell: (rate) => rate.class },
      { title: 'WHERE', cell: ({ where }) => where ?? '' },
      { title: 'LEASED', cell: (rate) => priceText(rate.class, rate.leased), align: 'right' },
      { title: 'BORROWED', cell: (rate) => priceText(rate.class, rate.borrowed), align: 'right' },
      { title: 'UNIT', cell: (rate) => `${rates.currency} per ${pricedUnitText(rate.class)}` },
    ]);
  });
}

async function set(session: Session, className: string, price: string, flags: RateFlags): Promise<void> {
  const subject = { class: className, where: flags.where };
  const leased = parseForFlag('<price>', () => parsePrice(className, price));
  const { borrowed: typed } = flags;
  const given = typed === undefined ? typed : parseForFlag('--borrowed', () => parsePrice(className, typed));
  const { items, version, ...stored } = await session.client.rates.get();
  const currency = flags.currency ?? stored.currency;
  if (currency === null)
    throw usageFailure('The first rate needs a currency; add --currency EUR, or any other.');
  const borrowed = given ?? items.find((item) => isSameRate(item, subject))?.borrowed ?? leased;
  const body = { currency, items: withRate(items, { ...subject, leased, borrowed }) };
  show(session, await session.client.rates.put(body, { ifMatch: version }));
  session.hint(KEEP_THEIRS);
}

async function remove(session: Session, className: string, { where }: RateFlags): Promise<void> {
  const { currency, items, version } = await session.client.rates.get();
  const kept = items.filter((item) => !isSameRate(item, { class: className, where }));
  if (kept.length === items.length) {
    const scope = where ? `where ${where}` : 'on all providers';
    throw new Failure(
      'not-found',
      `There is no rate for ${className} ${scope}; "leasehold rates" lists them.`,
    );
  }
  show(session, await session.client.rates.put({ currency, items: kept }, { ifMatch: version }));
  session.hint(KEEP_THEIRS);
}
