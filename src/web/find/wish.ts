import { BOUNDS } from '../../model/bounds.ts';
import { selectorIn } from '../format/selector.ts';
import { DAY, HOUR, instantOf, secondsOf } from '../format/time.ts';
import { numberText } from '../format/words.ts';
import type { Zone } from '../format/zone.ts';

const KINDS = ['gpu', 'hosts', 'cpu', 'other'] as const;

export type Kind = (typeof KINDS)[number];

/** What the form says, as it is typed. */
export interface Wish {
  /** Undefined until one is chosen. */
  readonly kind: Kind | undefined;
  /** Of GPUs, of hosts, or of copies of `cpu` and `memory`. */
  readonly count: string;
  readonly cpu: string;
  /** In GiB. */
  readonly memory: string;
  /** With the kind `other`. An amount of bytes is in GiB. */
  readonly className: string;
  readonly amount: string;
  readonly where: string;
  readonly length: string;
  readonly unit: 'h' | 'd';
  /** Local text, or null for the earliest. */
  readonly start: string | null;
}

export type Faults = Partial<Record<keyof Wish, string | undefined>>;

/** As GiB, more would not be a safe integer of bytes. */
const MOST_TYPED = 8_000_000;

const DEFAULTS = { count: '1', cpu: '8', memory: '32', amount: '1', for: '1d' };

export function wishIn(query: URLSearchParams, zone: Zone): Wish {
  const given = (name: keyof typeof DEFAULTS): string => query.get(name) ?? DEFAULTS[name];
  const start = secondsOf(query.get('start') ?? '');
  return {
    kind: KINDS.find((kind) => kind === query.get('what')),
    count: given('count'),
    cpu: given('cpu'),
    memory: given('memory'),
    className: query.get('class') ?? '',
    amount: given('amount'),
    where: query.get('where') ?? '',
    length: given('for').replace(/[hd]$/, ''),
    unit: given('for').endsWith('h') ? 'h' : 'd',
    start: Number.isNaN(start) ? null : zone.toInput(start),
  };
}

/** What is at its default stays out of the address. */
export function queryOf(wish: Wish, zone: Zone): Record<string, string | undefined> {
  const { kind, count, cpu, memory, amount, className, where } = wish;
  const typed = Object.entries({ count, cpu, memory, amount, for: wish.length + wish.unit });
  const start = zone.fromInput(wish.start ?? '');
  return {
    what: kind,
    ...Object.fromEntries(typed.filter(([name, value]) => value !== DEFAULTS[name as keyof typeof DEFAULTS])),
    class: className,
    where,
    start: start === undefined ? undefined : instantOf(start),
  };
}

export function secondsIn({ length, unit }: Wish): number {
  return Math.round((Number(length) * (unit === 'd' ? DAY : HOUR)) / 60) * 60;
}

/** In days if it is whole days. */
export function lasting(seconds: number): Pick<Wish, 'length' | 'unit'> {
  return seconds % DAY === 0
    ? { length: String(seconds / DAY), unit: 'd' }
    : { length: String(Math.floor((seconds / HOUR) * 100) / 100), unit: 'h' };
}

function startFault(start: string | null, zone: Zone, now: number): string | undefined {
  if (start === null) return undefined;
  const seconds = zone.fromInput(start);
  if (seconds === undefined) return 'Enter a day and a time.';
  return seconds < now - 60 ? 'That time has passed. Choose a later one.' : undefined;
}

/** The API counts in thousandths. */
function amountFault(text: string, mayBeZero: boolean): string | undefined {
  const amount = Number(text);
  if (!(mayBeZero ? amount >= 0 : amount > 0))
    return mayBeZero ? 'Enter 0 or more.' : 'Enter a number above 0.';
  if (amount > MOST_TYPED) return `Enter at most ${numberText(MOST_TYPED)}.`;
  return Number(amount.toFixed(3)) === amount ? undefined : 'Use at most three decimals.';
}

/** What to mend, by field. */
export function faultsIn(wish: Wish, kind: Kind, zone: Zone, now: number): Faults {
  const count = Number(wish.count);
  const seconds = secondsIn(wish);
  const faults: Faults = {};
  if (kind !== 'other' && !(Number.isInteger(count) && count >= 1 && count <= BOUNDS.copies))
    faults.count = `Enter a whole number from 1 to ${numberText(BOUNDS.copies)}.`;
  if (kind === 'cpu') faults.cpu = amountFault(wish.cpu, Number(wish.memory) > 0);
  if (kind === 'cpu') faults.memory = amountFault(wish.memory, true);
  if (kind === 'other') faults.amount = amountFault(wish.amount, false);
  if (!selectorIn(wish.where)) faults.where = 'Remove this filter, and choose again.';
  if (!(seconds > 0 && seconds <= BOUNDS.horizonSeconds))
    faults.length = `Enter from a minute to ${numberText(BOUNDS.horizonSeconds / DAY)} days.`;
  faults.start = startFault(wish.start, zone, now);
  return faults;
}
