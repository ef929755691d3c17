// The commands that change what is set once for the whole site.

import type { EventType } from '../../model/event-types.ts';
import { isOpenLease } from '../../model/lease-status.ts';
import { type LimitInput, limitsAt } from '../../model/limit.ts';
import type { Caller } from '../../model/people.ts';
import type { Rates } from '../../model/rates.ts';
import { type Setting, type SettingName, type SettingValues, settingOf } from '../../model/settings.ts';
import { isSame } from '../../model/values/patch.ts';
import { requireAdmin } from '../access/rights.ts';
import type { Draft } from '../state/draft.ts';
import { keepUsageForBudgets } from '../transitions/usage.ts';

/** Stores a setting's next version, unless it has this value already. */
export function putSetting<Name extends SettingName>(
  draft: Draft,
  name: Name,
  value: SettingValues[Name],
  event: EventType | null = null,
): Setting<Name> {
  const stored = settingOf(draft.state.records.settings, name);
  if (stored && isSame(stored.value, value)) return stored;
  const setting = { name, version: (stored?.version ?? 0) + 1, value };
  draft.put('settings', setting, event);
  return setting;
}

/** Keeps the rates that have just been replaced if an open lease has them, and drops those that none has. */
function keepRatesInUse(draft: Draft, replaced: Setting<'rates'>): void {
  const { leases, settings } = draft.state.records;
  const inUse = new Set<number>();
  for (const lease of leases.values()) if (lease.price && isOpenLease(lease)) inUse.add(lease.price.rates);
  for (const setting of [...settings.values()])
    if (setting.name.startsWith('rates:') && !inUse.has(setting.version)) draft.remove('settings', setting);
  if (inUse.has(replaced.version)) draft.put('settings', { ...replaced, name: `rates:${replaced.version}` });
}

/** Sets the rates of the leases that are booked, and of the runs that start, from now on. */
export function putRates(draft: Draft, caller: Caller, rates: Rates): Setting<'rates'> {
  requireAdmin(caller, 'set rates');
  const replaced = settingOf(draft.state.records.settings, 'rates');
  const stored = putSetting(draft, 'rates', rates);
  if (replaced && replaced !== stored) draft.asSystem(() => keepRatesInUse(draft, replaced));
  return stored;
}

/** Sets the limits that bind every project, each counted apart. Leases keep what they have. */
export function putSiteLimits(
  draft: Draft,
  caller: Caller,
  inputs: readonly LimitInput[],
): Setting<'limits'> {
  requireAdmin(caller, "set the site's limits");
  const limits = limitsAt(inputs, draft.now);
  keepUsageForBudgets(draft, { name: null, limits });
  return putSetting(draft, 'limits', limits);
}
