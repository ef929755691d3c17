/** The flags for the options of a lease (see model/lease-options.ts), and their lines in `leases show`. */
import { Option } from 'commander';
import type { Lease, LeaseRequest } from '../../client/index.ts';
import type { LeaseOptionApiName } from '../../model/lease-options.ts';
import { duration, flag, once } from '../../terminal/flags.ts';
import type { Field } from '../../terminal/output.ts';
import { durationText } from '../display/values.ts';

type OptionsRequest = Pick<LeaseRequest, LeaseOptionApiName>;

/** The flags as parsed. `--no-NAME` gives false. */
export type LeaseOptionFlags = {
  readonly [K in LeaseOptionApiName]?: NonNullable<OptionsRequest[K]> | false;
};

/** What the command acts on. */
type Target = 'lease' | 'series';

interface CliOption<Value> {
  /** The flag must be the option's API name with dashes: `lendIdle` is `--lend-idle`. */
  readonly flag: (target: Target) => Option;
  /** Gives the edit commands a `--no-NAME` flag, which sends `value`. */
  readonly negation?: { readonly help: string; readonly value: Value };
  /** The label and the text for `leases show`. A line with no text is left out. */
  readonly shown: (lease: Lease) => Field;
  /** A series does not take it. */
  readonly isForLeasesOnly?: true;
}

const CLI_OPTIONS: { readonly [K in LeaseOptionApiName]: CliOption<OptionsRequest[K]> } = {
  warnBefore: {
    flag: (target) =>
      flag(
        '--warn-before <duration>',
        `send lease.expiring this long before ${target === 'series' ? 'each' : 'the'} end`,
        once(duration),
      ),
    shown: ({ warnBefore }) => ['Warn before', durationText(warnBefore)],
  },
  lendIdle: {
    flag: () => new Option('--lend-idle', 'lend what its own jobs do not use, until they need it'),
    negation: { help: 'stop lending it, and give its guests notice', value: false },
    shown: ({ lendIdle }) => ['While idle', lendIdle && 'lent to other jobs'],
  },
  releaseIfIdle: {
    flag: () =>
      flag(
        '--release-if-idle <duration>',
        'end it once none of its jobs has run for this long',
        once(duration),
      ),
    negation: { help: 'keep it even if it is idle', value: null },
    shown: ({ releaseIfIdle }) => ['Release if idle', durationText(releaseIfIdle)],
  },
  moveUp: {
    flag: () =>
      flag(
        '--move-up <duration>',
        'take any earlier start that opens, with this much warning',
        once(duration),
      ),
    negation: { help: 'keep its start', value: null },
    shown: ({ moveUp }) => ['Moves up', moveUp && `with ${durationText(moveUp)} of warning`],
    isForLeasesOnly: true,
  },
};

function optionsOf(target: Target): (typeof CLI_OPTIONS)[LeaseOptionApiName][] {
  return Object.values(CLI_OPTIONS).filter((row) => target === 'lease' || !row.isForLeasesOnly);
}

export function leaseOptionFlags(target: Target = 'lease'): Option[] {
  return optionsOf(target).map((row) => row.flag(target));
}

export function leaseOptionEditFlags(target: Target): Option[] {
  const negations = optionsOf(target).flatMap((row) =>
    row.negation ? new Option(`--no-${row.flag(target).name()}`, row.negation.help) : [],
  );
  return [...leaseOptionFlags(target), ...negations];
}

/** Returns the options for a request. One whose flag was not given is undefined. */
export function leaseOptionsFrom(flags: LeaseOptionFlags): OptionsRequest {
  return Object.fromEntries(
    Object.entries(CLI_OPTIONS).map(([name, { negation }]) => {
      const given = flags[name as LeaseOptionApiName];
      return [name, given === false ? negation?.value : given];
    }),
  );
}

export function leaseOptionLines(lease: Lease): Field[] {
  return Object.values(CLI_OPTIONS).map(({ shown }) => shown(lease));
}
