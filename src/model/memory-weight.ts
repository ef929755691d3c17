import type { Allocation } from './allocation.ts';
import type { Write } from './change.ts';
import { allocationsOf } from './lease.ts';
import { GPU, type Provider } from './provider.ts';
import { countAllocationsAsked } from './reservation.ts';
import { UNIT } from './values/amounts.ts';
import { sumBy } from './values/lists.ts';

// Estimates how many bytes of memory a live record takes, so that a server can refuse work before it runs
// out. The constants are what memory holds beside the record's text. bench/isolate.ts compares them with a
// real heap.

/** The least that a record weighs. A lease of one host, with a name and a few labels, is no heavier. */
export const LEASE_WEIGHT = 2048;
const COPY_WEIGHT = 560;
/** An item or a pinned CPU in use may have a load tree of its own. */
const PART_WEIGHT = 400;
/** A whole host only names its items. */
const NAME_WEIGHT = 16;
const PRICE_WEIGHT = 96;
const LABEL_WEIGHT = 128;
const PROVIDER_WEIGHT = 3000;
const ITEM_WEIGHT = 64;
const BEYOND_LATIN_1 = /[\u0100-\uffff]/;

function textWeight(record: object): number {
  const text = JSON.stringify(record);
  return BEYOND_LATIN_1.test(text) ? 2 * text.length : text.length;
}

function labelsWeight(labels: object): number {
  return LABEL_WEIGHT * Object.keys(labels).length;
}

function countOf(items: Allocation['items']): number {
  return sumBy(Object.values(items ?? {}), ({ length }) => length);
}

function copyWeight({ whole, items, numa = [] }: Allocation): number {
  const parts = countOf(items) + sumBy(numa, ({ cpus }) => cpus.length + 1);
  return COPY_WEIGHT + parts * (whole ? NAME_WEIGHT : PART_WEIGHT);
}

function providerWeight({ labels, items, resources, numa }: Provider): number {
  const parts = countOf(items) + (resources[GPU] ?? 0) / UNIT + sumBy(numa, ({ cpus }) => cpus.length);
  return PROVIDER_WEIGHT + 2 * labelsWeight(labels) + Math.ceil(parts) * ITEM_WEIGHT;
}

/**
 * A lease or job must never grow heavier without a request, so a waiting job is weighed as if it were
 * running.
 */
function estimate({ kind, record }: Write): number {
  switch (kind) {
    case 'leases':
      return (
        textWeight({ ...record, failures: [], warnings: [], price: null }) +
        (record.price?.hourly.length ?? 0) * PRICE_WEIGHT +
        labelsWeight(record.labels) +
        sumBy(allocationsOf(record), copyWeight)
      );
    case 'jobs': {
      const { name, labels, demand, work } = record;
      const asked =
        textWeight({ name, labels, demand, work }) +
        labelsWeight(labels) +
        labelsWeight({ ...work?.env, ...work?.secretEnv });
      return LEASE_WEIGHT / 2 + asked + demand.count * COPY_WEIGHT;
    }
    case 'waitlist':
      // An entry is weighed as the lease that it may become, since nobody can be refused at that time.
      return (
        textWeight({ ...record, blockedBy: [], retry: null }) +
        labelsWeight(record.labels) +
        countAllocationsAsked(record.reservations) * COPY_WEIGHT
      );
    case 'providers':
      return textWeight(record) + providerWeight(record);
    case 'maintenance':
      return textWeight(record) + record.providers.length * COPY_WEIGHT;
    default:
      return textWeight(record);
  }
}

/** Returns about how many bytes of memory a live record takes, with its indexes. */
export function weightOf(write: Write): number {
  return Math.max(LEASE_WEIGHT, estimate(write));
}
