import { DEFAULT_POLICY, type Policy } from '../../src/model/bounds.ts';
import { type Change, isLive, KINDS, keyOf } from '../../src/model/change.ts';
import type { Job } from '../../src/model/job.ts';
import { allocationsOf, type Lease } from '../../src/model/lease.ts';
import type { Caller, Role } from '../../src/model/people.ts';
import { Refusal } from '../../src/model/refusal.ts';
import { parseAmount } from '../../src/model/values/amounts.ts';
import { SITE_ADMIN } from '../../src/scheduler/access/callers.ts';
import { createJob, type JobInput } from '../../src/scheduler/commands/jobs.ts';
import { createLease, type LeaseInput } from '../../src/scheduler/commands/leases/create.ts';
import { putProject } from '../../src/scheduler/commands/people/projects.ts';
import { type ProviderInput, putProviders } from '../../src/scheduler/commands/providers/commands.ts';
import { type Command, decide, tick } from '../../src/scheduler/engine.ts';
import { Draft, type View } from '../../src/scheduler/state/draft.ts';
import { State } from '../../src/scheduler/state/state.ts';
import { seededIds } from './ids.ts';

/** Fields that a builder passes through as they are. */
type Extra = Record<string, unknown>;

export const MINUTE = 60;
export const HOUR = 3600;
export const DAY = 86_400;

/** Where every site's clock begins. */
export const T0 = Date.UTC(2027, 2, 1) / 1000;

/** Amounts as people write them, in their integer form. */
export function amounts(written = {}) {
  return Object.fromEntries(
    Object.entries<number | string>(written).map(([name, value]) => [name, parseAmount(name, value)]),
  );
}

export function host(name, { resources = { cpu: 8, memory: '32Gi' }, ...rest }: Extra = {}): ProviderInput {
  return { name, resources: amounts(resources), ...rest };
}

/** Equal hosts named h1, h2 and so on. */
export function hosts(count, fields: Extra = {}) {
  return Array.from({ length: count }, (_, index) => host(`h${index + 1}`, fields));
}

export function pool(name, resources, fields: Extra = {}) {
  return host(name, { kind: 'pool', resources, ...fields });
}

/** One copy of a whole host, unless the fields say otherwise. */
export function reservation({ resources, ...rest }: Extra = {}) {
  return { count: 1, ...(resources && { resources: amounts(resources) }), ...rest };
}

/** A lease over seconds counted from `T0`; a `to` of null is until released. */
export function lease(from, to, { reservations = [{}], ...rest }: Extra = {}): LeaseInput {
  return {
    start: T0 + from,
    end: to === null ? null : T0 + to,
    reservations: (reservations as Extra[]).map(reservation),
    ...rest,
  };
}

/** `count`, `resources` and `where` go into the job's demand. */
export function job({ count = 1, resources, where, ...rest }: Extra = {}): JobInput {
  return { demand: reservation({ count, resources, ...(where && { where }) }), ...rest };
}

export function person(user, project, role: Role = 'member'): Caller {
  return { actor: user, user, admin: false, projects: { [project]: role } };
}

export function program(project, role: Role = 'member'): Caller {
  return { actor: `token:${project}`, user: null, admin: false, projects: { [project]: role } };
}

export const admin = SITE_ADMIN;
/** Members of the two projects that every site begins with. */
export const alice = person('alice', 'red');
export const bob = person('bob', 'blue');

/** The provider of each copy of a lease or a job. */
export function providersOf(holding: Lease | Job) {
  const allocations = 'reservations' in holding ? allocationsOf(holding) : (holding.run?.allocations ?? []);
  return allocations.map(({ provider }) => provider);
}

/** The refusal that `attempt` must end in. */
export function refusalOf(attempt: () => unknown): Refusal {
  try {
    attempt();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
  throw new Error('It was accepted, and should have been refused');
}

/** What a process holds after it has loaded these records, the last write of each, from the tables. */
export function loadState(rows: Iterable<Change>, seq: number) {
  const state = new State();
  const live = [...rows].filter(isLive);
  for (const kind of KINDS) {
    for (const row of live) if (row.kind === kind) state.apply(JSON.parse(JSON.stringify(row)));
  }
  state.seq = seq;
  return state;
}

/** The scheduler with no database: a log in memory, and a clock that moves only when told to. */
export class Site implements View {
  state = new State();
  now = T0;
  readonly policy: Policy;
  readonly log: Change[] = [];
  private readonly rows = new Map<string, Change>();
  private readonly newId: () => string;

  constructor(
    providers: ProviderInput[] = [],
    { seed = 1, ...policy }: { seed?: number } & Partial<Policy> = {},
  ) {
    this.policy = { ...DEFAULT_POLICY, ...policy };
    this.newId = seededIds(seed);
    for (const project of ['red', 'blue']) this.call(putProject, admin, project);
    this.call(putProviders, admin, providers);
  }

  /** A draft that nobody has committed. Roll it back, or pass it to `commit`. */
  draft() {
    return new Draft(this, this.newId);
  }

  commit(draft: Draft) {
    for (const change of draft.changes) {
      this.log.push(change);
      this.rows.set(`${change.kind} ${keyOf(change.record)}`, change);
    }
  }

  /** Decides and commits a command, which can find the finished lease or job with the id `recall`. */
  run<T>(command: Command<T>, recall?: unknown): T {
    const draft = this.draft();
    const row = this.rows.get(`leases ${recall}`) ?? this.rows.get(`jobs ${recall}`);
    if (row) draft.recall(row);
    const reply = decide(draft, command);
    this.commit(draft);
    return reply;
  }

  /** Runs a scheduler command as a caller: `site.call(deleteLease, alice, id)`. */
  call<A extends unknown[], T>(
    command: (draft: Draft, caller: Caller, ...args: A) => T,
    caller: Caller,
    ...args: A
  ): T {
    const asCaller = (draft: Draft) => {
      draft.actor = caller.actor;
      return command(draft, caller, ...args);
    };
    return this.run(asCaller, typeof args[0] === 'string' ? args[0] : undefined);
  }

  book(input: LeaseInput, caller = alice) {
    return this.call(createLease, caller, input);
  }

  submit(input: JobInput = job(), caller = bob) {
    return this.call(createJob, caller, input);
  }

  /** The latest version of a lease, finished or not. */
  lease({ id }: { id: string }) {
    return this.rows.get(`leases ${id}`)?.record as Lease;
  }

  job({ id }: { id: string }) {
    return this.rows.get(`jobs ${id}`)?.record as Job;
  }

  /** The changes that carry an event: all so far, or those about one lease or job. */
  events(about?: { id: string }) {
    return this.log.filter(({ event, record }) => event !== null && (!about || keyOf(record) === about.id));
  }

  /** Each event of a lease or job as `[type, seconds from T0]`. */
  history(about: { id: string }) {
    return this.events(about).map(({ event, time }) => [event, time - T0]);
  }

  /** Does all that is due now. */
  tick() {
    while (this.state.agenda.next <= this.now) {
      const draft = this.draft();
      const errors = tick(draft, 1000);
      this.commit(draft);
      if (errors.length > 0) throw errors[0];
      if (draft.changes.length === 0) throw new Error('Something is due, and the tick does nothing about it');
    }
  }

  /** Moves the clock to `T0 + seconds`, as a server that ticks every second would see it. */
  runTo(seconds: number) {
    while (this.state.agenda.next <= T0 + seconds) {
      this.now = Math.max(this.now, this.state.agenda.next);
      this.tick();
    }
    this.jumpTo(seconds);
  }

  /** Moves the clock to `T0 + seconds` with no tick, as downtime does. */
  jumpTo(seconds: number) {
    this.now = T0 + seconds;
  }

  /** Forgets what is in memory, and loads the records again. */
  restart() {
    this.state = loadState(this.rows.values(), this.state.seq);
  }
}
