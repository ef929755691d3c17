import type { FilterName, LimitFinding, ReservationForecast } from '../../client/index.ts';
import { sumBy } from '../../model/values/lists.ts';
import { amountText, quantityText } from './amounts.ts';
import { durationText } from './time.ts';
import { listed, numberText } from './words.ts';
import type { Zone } from './zone.ts';

/** What follows "3 are". Providers that were never asked for are no news, so `selector` and `kind` have nothing. */
const OBSTACLES: Partial<Record<FilterName, string>> = {
  status: 'down or draining',
  owner: 'kept for another project',
  size: 'too small',
  numa: 'without fitting NUMA cells',
  items: 'without the items that you named',
  maintenance: 'under maintenance',
  busy: 'already booked',
  jobs: 'lent to jobs that cannot leave in time',
  reach: 'out of reach of the rest',
  together: 'unlike the rest',
  apart: 'too like the rest',
  standby: 'needed for a standby',
};

const MOST_NAMED = 3;

/** `h1 and h2 are already booked`, or past a few, `12 are already booked`. */
function obstacleTexts({ rejected, rejectedBy }: ReservationForecast): {
  texts: string[];
  areNamed: boolean;
} {
  const obstacles = Object.entries(rejectedBy).filter(([filter]) => filter in OBSTACLES);
  const known = rejected.filter(({ filter }) => filter in OBSTACLES);
  const areNamed = known.length <= MOST_NAMED && known.length === sumBy(obstacles, ([, count]) => count);
  const texts = obstacles.map(([name, count]) => {
    const hosts = known.filter(({ filter }) => filter === name).map(({ provider }) => provider);
    return `${areNamed ? listed(hosts) : numberText(count)} ${count === 1 ? 'is' : 'are'} ${OBSTACLES[name as FilterName]}`;
  });
  return { texts, areNamed };
}

/** Why a reservation got too few copies. */
export function shortageText(short: ReservationForecast): string {
  const { requested, possible } = short;
  const { texts, areNamed } = obstacleTexts(short);
  const room = `There is room for ${numberText(possible)} of the ${numberText(requested)} that you asked for`;
  if (texts.length === 0) return possible > 0 ? `${room}.` : 'No host matches what you asked for.';
  if (areNamed) return `${possible > 0 ? `${room}: ` : ''}${listed(texts)}.`;
  return possible > 0
    ? `${room}. Of the other hosts, ${listed(texts)}.`
    : `Of the hosts that match, ${listed(texts)}.`;
}

/** `1,200 GPU-hours`. */
export function hoursText(className: string, hours: number): string {
  const unit = className === 'hosts' ? 'host' : className.replace(/^[cg]pu$/, (name) => name.toUpperCase());
  return `${quantityText(className, hours >= 100 ? Math.round(hours) : Math.round(hours * 10) / 10)} ${unit}-hours`;
}

/** Which limit is in the way, and by how much. */
export function limitText(
  { rule, class: className = '', allowed, used, asked, window }: LimitFinding,
  zone: Zone,
): string {
  const span = (value: typeof allowed): string => (value === null ? 'without end' : durationText(value));
  const amount = (value: typeof used): string => amountText(className, Number(value));
  const hours = (value: typeof used): string => hoursText(className, Number(value));
  switch (rule) {
    case 'maxDuration':
      return `A lease may last ${span(allowed)} at most, and this one would last ${span(asked)}.`;
    case 'maxAhead':
      return `A lease may start up to ${span(allowed)} ahead, and this one would start in ${span(asked)}.`;
    case 'releaseIfIdle':
      return `A lease must be released once it has been idle for ${span(allowed)}.`;
    case 'concurrent': {
      const others =
        used && window ? `, and other leases hold ${amount(used)} on ${zone.dayAndTime(window.start)}` : '';
      return `You may hold ${amount(allowed)} at once. This needs ${amount(asked)}${others}.`;
    }
    case 'budget':
      return `The budget is ${hours(allowed)}${used ? `, of which other leases take ${hours(used)}` : ''}. This ${asked === null ? 'has no end' : `needs ${hours(asked)}`}.`;
  }
}
