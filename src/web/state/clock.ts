import { useEffect, useState } from 'preact/hooks';
import { secondsOf } from '../format/time.ts';
import { Store, useStore } from './store.ts';

/** How far the site's clock is ahead of this device's, which may be wrong. */
const aheadSeconds = new Store(0);

/** The site's time, in seconds since 1970. */
export function now(): number {
  return Math.floor(Date.now() / 1000 + aheadSeconds.value);
}

export function setNow(instant: string): void {
  aheadSeconds.set(secondsOf(instant) - Date.now() / 1000);
}

/** What has happened cannot be in the future. */
export function advanceClockTo(instant: string): void {
  if (secondsOf(instant) > now()) setNow(instant);
}

/** The site's time, drawn again so often. */
export function useNow(everySeconds = 30): number {
  const [, redraw] = useState({});
  useStore(aheadSeconds);
  useEffect(() => {
    const timer = setInterval(() => redraw({}), everySeconds * 1000);
    return () => clearInterval(timer);
  }, [everySeconds]);
  return now();
}
