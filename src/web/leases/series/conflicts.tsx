import type { ComponentChildren, VNode } from 'preact';
import { LeaseholdError, type Occurrence } from '../../../client/index.ts';
import { limitText } from '../../format/refusal.ts';
import { counted, numberText } from '../../format/words.ts';
import { Notice } from '../../parts/notice.tsx';
import { useZone } from '../../state/zone.ts';

const MOST_LISTED = 10;

export function conflictsIn(error: unknown): readonly Occurrence[] {
  return (error instanceof LeaseholdError && error.problem.conflicts) || [];
}

export function Occurrences({ occurrences }: { occurrences: readonly Occurrence[] }): VNode {
  const zone = useZone();
  return (
    <ul class="occurrences">
      {occurrences.slice(0, MOST_LISTED).map(({ start, end }) => (
        <li key={start}>{zone.window(start, end)}</li>
      ))}
      {occurrences.length > MOST_LISTED && <li>and {numberText(occurrences.length - MOST_LISTED)} more</li>}
    </ul>
  );
}

/** The times of a refused series that do not fit, with what to do about them. */
export function Conflicts({ error, children }: { error: unknown; children: ComponentChildren }): VNode {
  const zone = useZone();
  const conflicts = conflictsIn(error);
  const limit = error instanceof LeaseholdError ? error.problem.limit : undefined;
  return (
    <Notice tone="warn" isAlert title={counted(conflicts.length, 'time does not fit', 'times do not fit')}>
      <Occurrences occurrences={conflicts} />
      {limit && <p>{limitText(limit, zone)}</p>}
      {children}
    </Notice>
  );
}
