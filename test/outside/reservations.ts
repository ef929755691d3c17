import { Random } from '../simulation/random.ts';

const HOSTS = 144;
const HOUR = 3600;
const DAY = 86_400;

/** The share of the site that is reserved, each reservation's mean length, and its range of hosts. */
export interface ReservationMix {
  readonly percent: number;
  readonly hours: number;
  readonly hosts: readonly [least: number, most: number];
}

/**
 * Returns thirty days of reservations as LWF, after the method of Haizea's paper. Each is booked a day ahead. Its
 * length varies by half an hour, and the time to the next one by up to an hour.
 */
export function generateReservations({ percent, hours, hosts: [least, most] }: ReservationMix, seed: number) {
  const random = new Random(seed);
  const interval = Math.round((hours * HOUR * (least + most) * 50) / (HOSTS * percent));
  const jitter = Math.min(HOUR, interval);
  let text = '';
  for (let start = 0; start < 30 * DAY; start += interval + random.int(-jitter, jitter)) {
    const seconds = hours * HOUR + random.int(-HOUR / 2, HOUR / 2);
    text += `${Math.max(0, start - DAY)} ${start} ${seconds} ${seconds} ${random.int(least, most)} 1 1024 0 'NONE.img' 600\n`;
  }
  return text;
}
