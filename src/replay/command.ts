import { type Command, Option } from 'commander';
import { DATE_ORDERS } from '../importers/tables/dates.ts';
import {
  atLeast,
  each,
  examples,
  flag,
  once,
  oneOf,
  parseTypedDuration,
  withFlags,
} from '../terminal/flags.ts';
import { parseMapping } from '../terminal/reading.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { REPLAYED_RECLAIMS } from './engine/job-terms.ts';
import { SWF_UNITS } from './traces/swf-lwf.ts';

/**
 * Adds `leasehold replay`. It loads the scheduler only when it runs, so that the other commands start fast.
 */
export function addReplayCommand(program: Command, terminal: Terminal): void {
  withFlags(
    program.commandsGroup('Try it on your own history:').command('replay'),
    flag(
      '--history [length]',
      'replay your site’s hosts, leases, jobs and unmet demand (default: 30d)',
      once(parseTypedDuration),
    ),
    flag('--hosts <count>', 'replay on this many equal hosts', once(atLeast(1))).conflicts('inventory'),
    flag('--inventory <file>', 'or on the hosts in a file, as "providers import" reads it'),
    flag('--cores <count>', 'the cores of each host that names none (default: 1)', once(atLeast(1))),
    flag('--gpus <count>', 'the GPUs of each of the equal hosts', once(atLeast(1))),
    flag('--jobs <files...>', 'jobs, as SWF or CSV; leave them out for the baseline', each(String)),
    flag('--leases <files...>', 'leases, as LWF or CSV', each(String)),
    flag(
      '--add <hardware>',
      'compare with more, such as "16 H100" or "2 hosts where rack=r1" (repeatable)',
      each(String),
    ),
    flag('--remove <hardware>', 'compare with less, written as for --add (repeatable)', each(String)),
    flag('--add-inventory <file>', 'compare with the hosts in this file added'),
    new Option('--waitlist', 'compare with refused leases joining the waitlist'),
    flag(
      '--move-up <warning>',
      'compare with leases that were put off moving up, given this warning',
      once(parseTypedDuration),
    ),
    flag(
      '--patience <duration>',
      'how much later than it wants each lease may start (default: 0)',
      once(parseTypedDuration),
    ),
    flag(
      '--map <column=target>',
      'read a column of a trace as submit, runtime[:UNIT], cores, and so on (repeatable)',
      each(parseMapping),
    ),
    flag(
      '--map-inventory <column=target>',
      'the --map of "providers import", for the inventories (repeatable)',
      each(parseMapping),
    ),
    flag(
      '--date-order <order>',
      'day-first or month-first, where a trace does not show it',
      once(oneOf(DATE_ORDERS)),
    ),
    flag('--swf-unit <unit>', 'what SWF processors are: hosts (default) or cores', once(oneOf(SWF_UNITS))),
    flag('--from <when>', 'begin at a date (UTC, or in --time-zone), or this long into the traces'),
    flag('--to <when>', 'stop at a date, or this long into the traces'),
    flag('--on-reclaim <action>', 'shelve (default) or requeue', once(oneOf(REPLAYED_RECLAIMS))),
    flag(
      '--checkpoint-cost <duration>',
      'charged for each shelve and each resume (default: 0)',
      once(parseTypedDuration),
    ),
    flag(
      '--notice <duration>',
      'the warning that jobs ask for (default: the time that a checkpoint takes)',
      once(parseTypedDuration),
    ),
    flag('--chart <file>', 'write an SVG chart of leased, lent and idle capacity'),
    flag('--chart-class <class>', 'what the chart shows, such as gpu (default: cpu)'),
  )
    .option('--keep-full', 'loop the jobs, whatever their times, so that some always wait')
    .description('run a history through the scheduler, to see what lending or more hardware would gain')
    .addHelpText(
      'after',
      examples(
        'leasehold replay --history 90d --add "16 H100"',
        'leasehold replay --inventory hosts.csv --leases leases.csv --patience 2d --waitlist --move-up 30m',
        'leasehold replay --hosts 20 --leases leases.csv',
        'leasehold replay --hosts 20 --cores 24 --leases leases.csv --jobs jobs.csv --keep-full --chart use.svg',
        'leasehold replay --hosts 144 --jobs jobs.swf --leases reservations.lwf --checkpoint-cost 21s --json',
      ),
    )
    .action(async (_, command: Command) => {
      await (await import('./run.ts')).runReplay(command, terminal);
    });
}
