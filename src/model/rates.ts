import { HOUR } from './time/durations.ts';
import { sumBy } from './values/lists.ts';

/** The price of one resource-hour of a class, on the providers that match. */
export interface Rate {
  readonly where?: string | undefined;
  readonly class: string;
  readonly leased: number;
  readonly borrowed: number;
}

/** The site's prices. The first item that matches a provider and a class counts. */
export interface Rates {
  /** This is null once the rates have been removed. */
  readonly currency: string | null;
  readonly items: readonly Rate[];
}

export const NO_RATES: Rates = { currency: null, items: [] };

/** What an hour of one allocation costs, by class. A class that is free is left out. */
export type HourlyCosts = Readonly<Record<string, number>>;

/** What a lease or job pays. One that met no rates has none. */
export interface Price {
  readonly currency: string | null;
  /** There is one entry for each allocation, in their order. */
  readonly hourly: readonly HourlyCosts[];
  /** The cost of the usage intervals that are closed. */
  readonly spent: number;
}

export interface LeasePrice extends Price {
  /** The version of the rates at which the lease was booked. */
  readonly rates: number;
  /** What an hour of the standbys that the lease has lost did cost. New standbys may cost this much. */
  readonly standbyCredit: number;
}

export function hourlyTotal(hourly: readonly HourlyCosts[]): number {
  return sumBy(hourly.flatMap(Object.values), (cost: number) => cost);
}

/** Returns what was spent, with so many more seconds at the present hourly cost. */
export function spentAfter({ spent, hourly }: Price, seconds: number): number {
  return spent + (hourlyTotal(hourly) * Math.max(0, seconds)) / HOUR;
}
