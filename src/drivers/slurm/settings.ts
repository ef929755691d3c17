import type { Reservation } from './cluster.ts';
import type { Mirror } from './mirrors.ts';

/** Slurm adds `SPEC_NODES` by itself, and cannot take `OVERLAP` away. */
const HARMLESS_FLAGS = ['IGNORE_JOBS', 'OVERLAP', 'SPEC_NODES'];

export function slurmTime(seconds: number): string {
  return new Date(seconds * 1000).toISOString().slice(0, 19);
}

/** Without `IGNORE_JOBS`, one running job with a long time limit would make Slurm refuse the nodes. */
function flagChanges({ mayOverlap }: Mirror, flags: readonly string[]): string[] {
  const missing = ['IGNORE_JOBS', ...(mayOverlap ? ['OVERLAP'] : [])].filter((flag) => !flags.includes(flag));
  return [...missing, ...flags.filter((flag) => !HARMLESS_FLAGS.includes(flag)).map((flag) => `-${flag}`)];
}

function startSetting({ hasBegun, start }: Mirror, actual: Reservation | undefined): string | false {
  return hasBegun
    ? !actual?.isActive && 'StartTime=now'
    : actual?.start !== start && `StartTime=${slurmTime(start)}`;
}

/** The arguments for `scontrol` that make a reservation, or mend one. There are none once it is as it should be. */
export function settingsFor(mirror: Mirror, actual: Reservation | undefined): string[] {
  const nodes = mirror.nodes.join(',');
  const flags = flagChanges(mirror, actual?.flags ?? []);
  const start = startSetting(mirror, actual);
  return [
    start,
    // A new start alone would carry the end along.
    (start || actual?.end !== mirror.end) && `EndTime=${slurmTime(mirror.end)}`,
    (actual?.isPartial || actual?.nodes.toSorted().join(',') !== nodes) && `Nodes=${nodes}`,
    Boolean(actual?.groups) && 'Groups=',
    (actual?.users ?? '') !== mirror.users && `Users=${mirror.users}`,
    (actual?.accounts ?? '') !== mirror.accounts && `Accounts=${mirror.accounts}`,
    flags.length > 0 && `Flags=${flags.join(',')}`,
  ].filter((setting) => setting !== false);
}
