import type { Limit } from './limit.ts';
import type { Rates } from './rates.ts';

/** What an administrator sets once for the whole site, by the name under which it is stored. */
export interface SettingValues {
  limits: readonly Limit[];
  rates: Rates;
  /** Rates that were replaced, under the version that they had. They stay while an open lease has them. */
  [earlier: `rates:${number}`]: Rates;
}

export type SettingName = keyof SettingValues;

/** One setting of the site. A setting that was never given has no record. */
export interface Setting<Name extends SettingName = SettingName> {
  readonly name: Name;
  readonly version: number;
  readonly value: SettingValues[Name];
}

export function settingOf<Name extends SettingName>(
  settings: ReadonlyMap<string, Setting>,
  name: Name,
): Setting<Name> | undefined {
  return settings.get(name) as Setting<Name> | undefined;
}

export function isSetting<Name extends SettingName>(setting: Setting, name: Name): setting is Setting<Name> {
  return setting.name === name;
}

/** Returns the limits that bind every project, each counted apart. */
export function siteLimitsIn(settings: ReadonlyMap<string, Setting>): readonly Limit[] {
  return settingOf(settings, 'limits')?.value ?? [];
}

/** Returns the rates that had this version, whether or not they are still in force. */
export function ratesAt(settings: ReadonlyMap<string, Setting>, version: number): Rates | undefined {
  const current = settingOf(settings, 'rates');
  return (current?.version === version ? current : settingOf(settings, `rates:${version}`))?.value;
}
