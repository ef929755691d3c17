import { isDeepStrictEqual } from 'node:util';
import type { Change } from '../../../src/model/change.ts';
import type { Grant } from '../../../src/model/grant.ts';
import type { Report } from '../../../src/scheduler/commands/reports.ts';
import type { Step } from '../step.ts';
import type { World } from './world.ts';

/** A grant as its driver knows it, from what it was asked and what it said. */
export interface Known {
  readonly grant: Grant;
  /** The lease that its job runs inside. */
  readonly parent: string | null;
  /** It has been wanted present, so it may be on the machine. */
  readonly isThere: boolean;
  readonly said?: Report['state'] | undefined;
  readonly busy?: boolean | undefined;
  /** Its driver said `failed` when it was asked to remove it. */
  readonly isStuck?: boolean;
  /** Since when it has waited for an answer, plus `confirmWithin`. */
  readonly dueAt?: number | undefined;
}

/** The report that a step made, if it was taken. */
export function reportIn(step: Step) {
  if (step.request?.command.name !== 'reportGrant' || step.refusal) return undefined;
  const [, id, report] = step.request!.args as [string, string, Report];
  return { id, ...report };
}

export function isSameShare({ allocation: a }: Pick<Grant, 'allocation'>, b: Grant['allocation']) {
  const parts = ({ whole, resources, items, numa }: typeof b) => whole ?? [resources, items, numa];
  return a.provider === b.provider && isDeepStrictEqual(parts(a), parts(b));
}

/** The grants that no driver has reported absent. It reads none of the scheduler's own marks on a grant. */
export class Machines {
  private readonly known: Map<string, Known>;

  constructor(known = new Map<string, Known>()) {
    this.known = known;
  }

  all() {
    return [...this.known.values()];
  }

  find(id: string) {
    return this.known.get(id);
  }

  on(provider: string) {
    return this.all().filter(({ grant }) => grant.allocation.provider === provider);
  }

  of(holder: string) {
    return this.all().filter(({ grant }) => (grant.lease ?? grant.job) === holder);
  }

  /** What has been given up on a provider, and may still be there. */
  unclearedOn(provider: string) {
    return this.on(provider).filter(({ grant, isThere }) => isThere && grant.want === 'absent');
  }

  hasFailedTeardown(provider: string) {
    return this.unclearedOn(provider).some(({ isStuck }) => isStuck);
  }

  afterReport(report: ReturnType<typeof reportIn>) {
    const known = report && this.known.get(report.id);
    if (!known) return this;
    const next = new Map(this.known);
    const { want } = known.grant;
    const dueAt = want === 'absent' ? known.dueAt : undefined;
    const said = want === 'upcoming' && report.state === 'present' ? undefined : report.state;
    if (said === 'absent') next.delete(report.id);
    else
      next.set(report.id, {
        ...known,
        said,
        dueAt,
        isStuck: known.isStuck || (want === 'absent' && said === 'failed'),
        busy: report.busy ?? known.busy,
      });
    return new Machines(next);
  }

  /** `world` is as it was before the change. */
  after({ kind, record, removed }: Change, world: World): Machines {
    if (kind === 'grants' && !removed) return this.afterGrant(record, world);
    const was = kind === 'providers' && world.find(kind, record.name);
    if (!was) return this;
    if (removed || was.driver !== record.driver) return this.without(was.name);
    const isBack = was.isUnreachable && !record.isUnreachable;
    return isBack ? this.afterReturn(was.name, world.now + record.confirmWithinSeconds) : this;
  }

  private afterGrant(grant: Grant, world: World) {
    const was = this.known.get(grant.id);
    if (!was && grant.version > 1) return this;
    const isIn = grant.want === 'present' || grant.want === 'leaving';
    const isEntering = isIn && !(was?.isThere && isSameShare(was.grant, grant.allocation));
    const isAsked = isEntering || (grant.want === 'absent' && was?.grant.want !== 'absent');
    const { confirmWithinSeconds } = world.find('providers', grant.allocation.provider)!;
    const known = {
      ...was,
      grant,
      parent: was?.parent ?? world.find('jobs', grant.job ?? '')?.lease ?? null,
      isThere: isIn || Boolean(was?.isThere),
      ...(isAsked && { said: undefined, dueAt: was?.dueAt ?? world.now + confirmWithinSeconds }),
    };
    return new Machines(new Map(this.known).set(grant.id, known));
  }

  /** A driver that comes back has its time afresh. */
  private afterReturn(name: string, dueAt: number) {
    const next = new Map(this.known);
    for (const known of this.on(name)) if (known.dueAt) next.set(known.grant.id, { ...known, dueAt });
    return new Machines(next);
  }

  private without(name: string) {
    return new Machines(
      new Map([...this.known].filter(([, { grant }]) => grant.allocation.provider !== name)),
    );
  }
}
