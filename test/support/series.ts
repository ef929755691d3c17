import { at } from './app.ts';

/** A request for one whole host, for an hour on each of three days, from an hour after the clock started. */
export function daily(fields = {}) {
  return { start: at(1), duration: '1h', repeat: 'FREQ=DAILY;COUNT=3', reservations: [{}], ...fields };
}
