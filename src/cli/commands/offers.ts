import type { Command } from 'commander';
import type { OffersRequest } from '../../client/index.ts';
import { secondsOf } from '../../terminal/clock.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { atLeast, duration, flag, once } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { commandAdder } from '../command-tree.ts';
import { offerLines, SEARCH_GAVE_UP } from '../display/forecast.ts';
import { type OverrideFlags, overrideFlag, projectFlag, userFlag } from '../flags/holding.ts';
import { RESERVE_NOTES, type ReserveFlags, reservationsFrom, reserveFlags } from '../flags/reserve.ts';
import { TIME_NOTES } from '../flags/time.ts';
import { type SearchFlags, searchFlags, searchFrom } from '../flags/window.ts';
import type { Session } from '../session.ts';
import { retypeCommand, without } from '../suggestions.ts';

interface OffersFlags
  extends ReserveFlags,
    SearchFlags,
    OverrideFlags,
    Pick<OffersRequest, 'project' | 'user' | 'limit'> {
  readonly for?: string;
}

export function addOffersCommand(program: Command, terminal: Terminal): void {
  const add = commandAdder(program, terminal);
  add({
    usage: 'offers',
    description: 'list the times at which something could be booked',
    flags: [
      ...reserveFlags(),
      flag('-f, --for <duration>', 'how long you need it, such as 90m or 3d', once(duration)),
      ...searchFlags(),
      flag('--limit <count>', 'the most to list (default: 5)', once(atLeast(1))),
      projectFlag(),
      userFlag(),
      overrideFlag(),
    ],
    notes: `${RESERVE_NOTES}\n\n${TIME_NOTES}`,
    examples: [
      'leasehold offers --gpus 8 --where model=A100 --for 3d',
      'leasehold offers --count 16 --together rack --for 8h --not-before monday --not-after friday',
    ],
    run: list,
  });
}

async function list(
  { client, clock, command, json, print, hint }: Session,
  flags: OffersFlags,
): Promise<void> {
  if (flags.for === undefined) throw usageFailure('Say how long you need it, such as --for 8h.');
  const offers = await client.offers({
    ...searchFrom(flags, clock),
    reservations: reservationsFrom(flags),
    duration: flags.for,
    project: flags.project,
    user: flags.user,
    overrideLimits: flags.overrideLimits,
    limit: flags.limit,
  });
  const [first] = offers.items;
  if (first || json) print(offers, () => offerLines(offers.items, clock));
  if (!offers.exhaustive) hint(SEARCH_GAVE_UP);
  if (!first)
    return hint(`It fits at no time. To see why: ${retypeCommand(command, without('--limit'), 'forecast')}`);
  const start = secondsOf(first.start) <= clock.now + 1 ? 'now' : clock.typed(first.start);
  const changes = { ...without('--limit', '--not-before', '--not-after'), '--start': start };
  hint(`To book the first: ${retypeCommand(command, changes, 'book')}`);
}
