// The choices that this browser remembers, such as the theme and the time zone.
import { isTimeZone, Zone } from '../format/zone.ts';
import { now } from './clock.ts';
import { route, setQuery } from './router.ts';
import { Store, useStore } from './store.ts';

// A browser may block storage. The page still works then, but forgets the choices.

export function readPreference(name: string): string | null {
  try {
    return localStorage.getItem(`leasehold-${name}`);
  } catch {
    return null;
  }
}

/** Saves a preference, or removes it if the value is null. */
export function savePreference(name: string, value: string | null): void {
  try {
    if (value === null) localStorage.removeItem(`leasehold-${name}`);
    else localStorage.setItem(`leasehold-${name}`, value);
  } catch {
    return;
  }
}

export type ThemeChoice = 'system' | 'light' | 'dark';

const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
const savedTheme = readPreference('theme');

export const themeChoice = new Store<ThemeChoice>(
  savedTheme === 'light' || savedTheme === 'dark' ? savedTheme : 'system',
);

function applyTheme(): void {
  const choice = themeChoice.value;
  const isDark = choice === 'system' ? systemIsDark.matches : choice === 'dark';
  document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
}

export function chooseTheme(choice: ThemeChoice): void {
  savePreference('theme', choice === 'system' ? null : choice);
  themeChoice.set(choice);
  applyTheme();
}

systemIsDark.addEventListener('change', applyTheme);
applyTheme();

export const DEVICE_ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone;

const savedZone = readPreference('zone');
export const currentZone = new Store(
  new Zone(savedZone && isTimeZone(savedZone) ? savedZone : DEVICE_ZONE, now),
);

/** Uses the zone in the URL. If there is none, it adds the current zone, unless that is the device's. */
function followRoute(): void {
  const named = route.value.query.get('tz');
  if (named && isTimeZone(named)) {
    if (named !== currentZone.value.name) currentZone.set(new Zone(named, now));
  } else setQuery({ tz: currentZone.value.name === DEVICE_ZONE ? null : currentZone.value.name });
}

export function keepZoneInAddress(): () => void {
  followRoute();
  return route.subscribe(followRoute);
}

export function chooseZone(name: string): void {
  const chosen = name === DEVICE_ZONE ? null : name;
  savePreference('zone', chosen);
  currentZone.set(new Zone(name, now));
  setQuery({ tz: chosen });
}

/** Returns the zone in which the page shows and reads times. */
export function useZone(): Zone {
  return useStore(currentZone);
}

/** Returns `New York` for `America/New_York`. */
export function cityOf(zone: string): string {
  return zone.slice(zone.lastIndexOf('/') + 1).replaceAll('_', ' ');
}

/** Lists the zones. Each label begins with the city, so that typing the city's name finds it. */
export function zoneOptions(current: string): { value: string; label: string }[] {
  const optionOf = (value: string): { value: string; label: string } => {
    const remark = value === DEVICE_ZONE ? 'this device' : /^(.*)\//.exec(value)?.[1];
    return { value, label: remark ? `${cityOf(value)} (${remark})` : value };
  };
  const first = new Set([DEVICE_ZONE, 'UTC', current]);
  const others = Intl.supportedValuesOf('timeZone').filter((name) => !first.has(name));
  return [
    ...[...first].map(optionOf),
    ...others.map(optionOf).sort((a, b) => a.label.localeCompare(b.label)),
  ];
}
