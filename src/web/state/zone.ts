import { isTimeZone, Zone } from '../format/zone.ts';
import { now } from './now.ts';
import { recall, remember } from './preferences.ts';
import { route, setQuery } from './router.ts';
import { Store, useStore } from './store.ts';

export const DEVICE_ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone;

const recalled = recall('zone');
const zone = new Store(new Zone(recalled && isTimeZone(recalled) ? recalled : DEVICE_ZONE, now));

/** The address names the zone. One that does not gets the zone in force, unless that is the device's. */
function followRoute(): void {
  const named = route.value.query.get('tz');
  if (named && isTimeZone(named)) {
    if (named !== zone.value.name) zone.set(new Zone(named, now));
  } else setQuery({ tz: zone.value.name === DEVICE_ZONE ? null : zone.value.name });
}

export function keepZoneInAddress(): () => void {
  followRoute();
  return route.subscribe(followRoute);
}

export function chooseZone(name: string): void {
  const chosen = name === DEVICE_ZONE ? null : name;
  remember('zone', chosen);
  zone.set(new Zone(name, now));
  setQuery({ tz: chosen });
}

/** The zone in which the page shows and reads times. */
export function useZone(): Zone {
  return useStore(zone);
}
