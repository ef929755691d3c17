// The server's clock. The page uses it in place of the device's clock, which may be wrong.
import { useEffect, useState } from 'preact/hooks';
import { secondsOf } from '../format/time.ts';
import { Store, useStore } from './store.ts';

/** How far the server's clock is ahead of this device's. */
const aheadSeconds = new Store(0);

/** Returns the server's time, in seconds since 1970. */
export function now(): number {
  return Math.floor(Date.now() / 1000 + aheadSeconds.value);
}

/** Sets the clock to a time that the server has just reported. */
export function setNow(instant: string): void {
  aheadSeconds.set(secondsOf(instant) - Date.now() / 1000);
}

/** Moves the clock forward to an event's time, because an event cannot be in the future. */
export function advanceClockTo(instant: string): void {
  if (secondsOf(instant) > now()) setNow(instant);
}

/** Returns the server's time, and renders the component again every `everySeconds`. */
export function useNow(everySeconds = 30): number {
  const [, redraw] = useState({});
  useStore(aheadSeconds);
  useEffect(() => {
    const timer = setInterval(() => redraw({}), everySeconds * 1000);
    return () => clearInterval(timer);
  }, [everySeconds]);
  return now();
}
