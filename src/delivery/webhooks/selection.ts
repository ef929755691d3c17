import { type Change, providersUsedBy } from '../../model/change.ts';
import { providerLookup } from '../../model/provider.ts';
import { type Lookup, labelLookup, matches, parseSelector } from '../../model/values/selectors.ts';
import type { View } from '../../scheduler/state/draft.ts';

/** Of a provider that has since been removed, only the name is known. */
function lookupsOf({ state }: View, change: Change): Lookup[] {
  if (change.kind === 'providers') return [providerLookup(change.record)];
  return Array.from(new Set([...providersUsedBy(change), ...(change.vacated ?? [])]), (name) => {
    const provider = state.records.providers.get(name);
    return provider ? providerLookup(provider) : labelLookup({ name });
  });
}

/** The changes that are about a provider that matches `where`, or about something that is on one or just left it. */
export function involving(view: View, where: string, changes: readonly Change[]): Change[] {
  const selector = parseSelector(where);
  return changes.filter((change) => lookupsOf(view, change).some((lookup) => matches(selector, lookup)));
}
