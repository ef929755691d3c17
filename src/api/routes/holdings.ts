import type { HistoryKind } from '../../ledger/queries.ts';
import type { Records } from '../../model/change.ts';
import type { Caller } from '../../model/people.ts';
import { canSee, notFound } from '../../scheduler/access/rights.ts';
import type { Reading } from '../http/route.ts';

/** The projects that a list covers: the one named, or all that the caller sees. Null is every project. */
export function visibleProjects(caller: Caller, named?: string): readonly string[] | null {
  if (named !== undefined) return canSee(caller, { project: named }) ? [named] : [];
  return caller.admin ? null : Object.keys(caller.projects);
}

/** The lease, series or job in the path, finished or not. Another project's is not found, unless it `isShared`. */
export async function visibleHolding<K extends HistoryKind>(
  { view, caller, key, ledger }: Reading<unknown>,
  kind: K,
  noun: string,
  isShared?: (caller: Caller, holding: Records[K]) => boolean,
): Promise<Records[K]> {
  const holding = view.state.records[kind].get(key) ?? (await ledger.find(kind, key));
  if (!holding || !(canSee(caller, holding) || isShared?.(caller, holding))) throw notFound(noun, key);
  return holding;
}
