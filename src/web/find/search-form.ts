// The values of the search form: how they are kept in the URL, and how they are validated.
import type { Labels } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { findClass } from '../format/amounts.ts';
import { tryParseSelector } from '../format/selector.ts';
import { numberText } from '../format/text.ts';
import { DAY, HOUR, instantOf, secondsOf } from '../format/time.ts';
import type { Zone } from '../format/zone.ts';

const KINDS = ['gpu', 'hosts', 'cpu', 'other'] as const;

export type SearchKind = (typeof KINDS)[number];

/** The form's values, as the user typed them. */
export interface SearchForm {
  /** Undefined until the user chooses a kind. */
  readonly kind: SearchKind | undefined;
  /** The number of GPUs, of hosts, or of copies of `cpu` and `memory`. */
  readonly count: string;
  readonly cpu: string;
  /** The memory of one copy, in GiB. */
  readonly memory: string;
  /** The class to book if the kind is `other`. For a class of bytes, `amount` is in GiB. */
  readonly className: string;
  readonly amount: string;
  readonly where: string;
  readonly length: string;
  readonly unit: 'h' | 'd';
  /** The start as local time, or null for as soon as possible. */
  readonly start: string | null;
}

export type FormErrors = Partial<Record<keyof SearchForm, string | undefined>>;

/** A larger number of GiB would not be a safe integer of bytes. */
const MAX_AMOUNT = 8_000_000;

const DEFAULTS = { count: '1', cpu: '8', memory: '32', amount: '1', for: '1d' };

export function formFromQuery(query: URLSearchParams, zone: Zone): SearchForm {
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

/** Returns the form as a URL query. Fields that have their default value are left out. */
export function formToQuery(form: SearchForm, zone: Zone): Record<string, string | undefined> {
  const { kind, count, cpu, memory, amount, className, where } = form;
  const typed = Object.entries({ count, cpu, memory, amount, for: form.length + form.unit });
  const start = zone.fromInput(form.start ?? '');
  return {
    what: kind,
    ...Object.fromEntries(typed.filter(([name, value]) => value !== DEFAULTS[name as keyof typeof DEFAULTS])),
    class: className,
    where,
    start: start === undefined ? undefined : instantOf(start),
  };
}

export function durationSecondsOf({ length, unit }: SearchForm): number {
  return Math.round((Number(length) * (unit === 'd' ? DAY : HOUR)) / 60) * 60;
}

/** Returns a duration in days if it is a whole number of days, and otherwise in hours. */
export function durationFields(seconds: number): Pick<SearchForm, 'length' | 'unit'> {
  return seconds % DAY === 0
    ? { length: String(seconds / DAY), unit: 'd' }
    : { length: String(Math.floor((seconds / HOUR) * 100) / 100), unit: 'h' };
}

function startError(start: string | null, zone: Zone, now: number): string | undefined {
  if (start === null) return undefined;
  const seconds = zone.fromInput(start);
  if (seconds === undefined) return 'Enter a day and a time.';
  return seconds < now - 60 ? 'That time has passed. Choose a later one.' : undefined;
}

/** Checks an amount. The API counts in thousandths, so three decimals are the most. */
function amountError(text: string, mayBeZero: boolean): string | undefined {
  const amount = Number(text);
  if (!(mayBeZero ? amount >= 0 : amount > 0))
    return mayBeZero ? 'Enter 0 or more.' : 'Enter a number above 0.';
  if (amount > MAX_AMOUNT) return `Enter at most ${numberText(MAX_AMOUNT)}.`;
  return Number(amount.toFixed(3)) === amount ? undefined : 'Use at most three decimals.';
}

/** Returns an error message for each invalid field. */
export function validateForm(form: SearchForm, kind: SearchKind, zone: Zone, now: number): FormErrors {
  const count = Number(form.count);
  const seconds = durationSecondsOf(form);
  const errors: FormErrors = {};
  if (kind !== 'other' && !(Number.isInteger(count) && count >= 1 && count <= BOUNDS.copies))
    errors.count = `Enter a whole number from 1 to ${numberText(BOUNDS.copies)}.`;
  if (kind === 'cpu') errors.cpu = amountError(form.cpu, Number(form.memory) > 0);
  if (kind === 'cpu') errors.memory = amountError(form.memory, true);
  if (kind === 'other') errors.amount = amountError(form.amount, false);
  if (!tryParseSelector(form.where)) errors.where = 'Remove this filter, and choose again.';
  if (!(seconds > 0 && seconds <= BOUNDS.horizonSeconds))
    errors.length = `Enter from a minute to ${numberText(BOUNDS.horizonSeconds / DAY)} days.`;
  errors.start = startError(form.start, zone, now);
  return errors;
}

const CLASSES_WITH_OWN_FIELDS = ['gpu', 'cpu', 'memory'];

/** Returns the classes that are booked by a plain amount, such as storage and IP addresses. */
export function otherClasses({ classes }: Labels): string[] {
  return classes.map(({ name }) => name).filter((name) => !CLASSES_WITH_OWN_FIELDS.includes(name));
}

/** Returns the kinds of search that the site has capacity for, in the order in which the form offers them. */
export function bookableKinds(site: Labels): SearchKind[] {
  return [
    ...(findClass(site, 'gpu') ? (['gpu'] as const) : []),
    ...(site.hosts > 0 ? (['hosts'] as const) : []),
    ...(findClass(site, 'cpu') ? (['cpu'] as const) : []),
    ...(otherClasses(site).length > 0 ? (['other'] as const) : []),
  ];
}
