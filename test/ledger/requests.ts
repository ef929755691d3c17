import type { Ledger, WriteRequest } from '../../src/ledger/ledger.ts';
import { SITE_ADMIN } from '../../src/scheduler/access/callers.ts';
import { createJob } from '../../src/scheduler/commands/jobs.ts';
import { createLease, type LeaseInput } from '../../src/scheduler/commands/leases/create.ts';
import { deleteLease } from '../../src/scheduler/commands/leases/lifecycle.ts';
import { putProject } from '../../src/scheduler/commands/people/projects.ts';
import { putProviders } from '../../src/scheduler/commands/providers/commands.ts';
import type { Command } from '../../src/scheduler/engine.ts';
import { START } from '../support/ledger.ts';

export const HOUR = 3600;
export const DAY = 24 * HOUR;

export function write<T>(ledger: Ledger, command: Command<T>, rest: Partial<WriteRequest<T>> = {}) {
  return ledger.write({ queueGroup: 'admin', command, ...rest });
}

/** Hosts h1, h2… of eight cores. */
export function hosts(count: number, fields = {}) {
  const inputs = Array.from({ length: count }, (_, index) => ({
    name: `h${index + 1}`,
    resources: { cpu: 8000 },
    ...fields,
  }));
  return (draft) => putProviders(draft, SITE_ADMIN, inputs);
}

export const project = (name: string) => (draft) => putProject(draft, SITE_ADMIN, name).record;

/** By default, one whole host for the second hour after `START`. */
export function lease(input: Partial<LeaseInput> = {}) {
  const defaults = { start: START + HOUR, durationSeconds: HOUR, reservations: [{ count: 1 }] };
  return (draft) => createLease(draft, SITE_ADMIN, { ...defaults, ...input });
}

export const release = (id: string) => (draft) => deleteLease(draft, SITE_ADMIN, id);

export const job =
  (demand = {}) =>
  (draft) =>
    createJob(draft, SITE_ADMIN, { demand: { count: 1, ...demand } });

/** Every live record, and the change that memory ends on. */
export function memoryOf(ledger: Ledger) {
  return ledger.read(({ state }) => ({ seq: state.seq, ...structuredClone(state.records) }));
}

export function projectsOf(ledger: Ledger) {
  return ledger.read(({ state }) => [...state.records.projects.keys()].sort());
}

/** "ok", or the code of the refusal, for each call. */
export async function outcomesOf(calls: Promise<unknown>[]) {
  const results = await Promise.allSettled(calls);
  return results.map((result) => (result.status === 'fulfilled' ? 'ok' : (result.reason.code ?? 'error')));
}
