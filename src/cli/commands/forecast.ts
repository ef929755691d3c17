import { type Command, Option } from 'commander';
import type { FilterName } from '../../client/index.ts';
import { FILTER_NAMES } from '../../model/provider.ts';
import { atLeast, flag, once, oneOf, words } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { commandAdder } from '../command-tree.ts';
import { type DisplaceFlags, displacedLeases, displacedLines, displaceFlag } from '../displace.ts';
import { forecastLines } from '../display/forecast.ts';
import {
  type HoldingFlags,
  type OverrideFlags,
  overrideFlag,
  projectFlag,
  renewWithinFlag,
  type UserFlags,
  userFlag,
} from '../flags/holding.ts';
import { RESERVE_NOTES, type ReserveFlags, reservationsFrom, reserveFlags } from '../flags/reserve.ts';
import { TIME_NOTES } from '../flags/time.ts';
import { type SearchFlags, searchFlags, type WindowFlags, windowFlags, windowFrom } from '../flags/window.ts';
import type { Session } from '../session.ts';
import { lengthOf, retypeCommand, without } from '../suggestions.ts';

interface ForecastFlags
  extends ReserveFlags,
    WindowFlags,
    SearchFlags,
    UserFlags,
    OverrideFlags,
    DisplaceFlags,
    Pick<HoldingFlags, 'project' | 'renewWithin'> {
  readonly ignore?: FilterName[];
  readonly candidates?: number;
  readonly all?: boolean;
}

export function addForecastCommand(program: Command, terminal: Terminal): void {
  const add = commandAdder(program, terminal);
  add({
    usage: 'forecast',
    description: 'tell whether a booking would fit, where, and what is in its way',
    flags: [
      ...reserveFlags(),
      ...windowFlags('when it would start, or "earliest" (default: now)'),
      ...searchFlags(),
      flag<FilterName[]>(
        '--ignore <filters>',
        `switch off some of: ${FILTER_NAMES.join(', ')}`,
        (text, previous) => words(text, previous).map(oneOf(FILTER_NAMES)),
      ),
      flag('--candidates <count>', 'how many providers to rank (default: 10)', once(atLeast(0))),
      new Option('-a, --all', 'list every allocation, and each rejected provider that the server names'),
      projectFlag(),
      userFlag(),
      renewWithinFlag(),
      overrideFlag(),
      displaceFlag('list the pending leases that "book --displace" would cancel'),
    ],
    notes: `${RESERVE_NOTES}\n\n${TIME_NOTES}`,
    examples: [
      'leasehold forecast --count 4 --gpus 8 --where model=A100 --start "monday 9:00" --for 3d',
      '# Could the site hold it if it were empty?',
      'leasehold forecast --count 64 --together rack --for 1d --ignore busy,maintenance',
    ],
    run: forecast,
  });
}

async function forecast(session: Session, flags: ForecastFlags): Promise<void> {
  const { client, clock, command, json, print, hint } = session;
  const window = windowFrom(flags, clock);
  const found = await client.forecast({
    ...window,
    reservations: reservationsFrom(flags),
    project: flags.project,
    user: flags.user,
    renewWithin: flags.renewWithin,
    overrideLimits: flags.overrideLimits,
    displace: flags.displace,
    ignoreFilters: flags.ignore,
    suggestionLimit: flags.candidates,
  });
  const displaced = displacedLines('would cancel', json ? [] : await displacedLeases(session, found), clock);
  print(found, () => [
    ...forecastLines(found, flags.ignore ?? [], clock, flags.all),
    ...(displaced.length > 0 ? ['', ...displaced] : []),
  ]);
  const length = lengthOf(found, clock);
  if (found.fits || window.start === 'earliest' || length === undefined) return;
  const changes = {
    ...without('--start', '--end', '--ignore', '--candidates', '--all', '--renew-within', '--displace'),
    '--for': length,
  };
  hint(`To see when it would fit: ${retypeCommand(command, changes, 'offers')}`);
}
