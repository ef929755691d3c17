import { type Benchmark, type Figure, interleave } from './support/benchmark.ts';
import { openLab } from './support/served-site.ts';
import { bodiesOf, bookingMaker } from './support/workload.ts';

const HOSTS = 1000;
const ROUNDS = 7;
const BULK_SIZE = 100;
const RUNS = [
  { clients: 64, requests: 5000, target: 0.4 },
  { clients: 1, requests: 400 },
  { clients: 64, requests: 2000, isKeyed: true },
];

/** Durable bookings a second over HTTP on PostgreSQL, against a route that makes one INSERT. */
export const bookings: Benchmark = async (defer) => {
  const lab = await openLab(defer);
  const site = await lab.site(HOSTS);
  const floor = await lab.floor();
  const nextBookings = bookingMaker();
  const figures: Figure[] = [];
  for (const { clients, requests, target, isKeyed } of RUNS) {
    const rates = await interleave(
      ROUNDS,
      () => site.book(bodiesOf(nextBookings(requests)), clients, isKeyed),
      () => floor(bodiesOf(nextBookings(requests)), clients),
    );
    figures.push({
      work: `Bookings against the floor, ${clients} at a time${isKeyed ? ', with idempotency keys' : ''}`,
      unit: 'a second',
      ...rates,
      target,
    });
  }
  // A site of its own keeps the calendar as full as it was for the first figure.
  const bulkSite = await lab.site(HOSTS);
  const bulkRates = await interleave(
    ROUNDS,
    () => bulkSite.bookInBulk(bodiesOf(nextBookings(5000)), BULK_SIZE),
    () => floor(bodiesOf(nextBookings(5000)), 64),
  );
  return [
    ...figures,
    {
      work: `Leases in bulk against the floor, ${BULK_SIZE} a request`,
      unit: 'a second',
      ...bulkRates,
      target: 1,
    },
  ];
};
