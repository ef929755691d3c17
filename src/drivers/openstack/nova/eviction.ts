// Takes a server off its host, one step in each pass: warn, lock, save an image, and shelve or delete.

import type { Grant } from '../../../client/index.ts';
import { formatInstant } from '../../../model/time/instants.ts';
import type { Pass } from '../../loop/backend.ts';
import type { EndAction } from '../flags.ts';
import type { CloudPass } from '../resource-kind.ts';
import type { Cloud } from '../rest/cloud.ts';
import { hasStatus, ignoring } from '../rest/service.ts';
import { DEADLINE_KEY, describeServer, type Server, type Servers } from './servers.ts';

/** What is to become of a server that must leave. */
export interface Disposal {
  /** Its owner reads this as the reason for the lock. */
  readonly reason: string;
  readonly action: 'shelve' | 'delete';
  /** If set, an image is saved first, and marked with this id. Without that image the server is not deleted. */
  readonly snapshotFor?: string | undefined;
  /**
   * For a borrower. If it cannot be shelved, it is deleted: at once if nothing can help, and at `patientUntil` if it
   * is only busy. Any other server is left, and its obstacle is returned.
   */
  readonly borrowed?: { readonly deadline: number; readonly patientUntil: number } | undefined;
}

/** The site's choice is only for the end of a lease. One that goes on has moved, shrunk or lost its host. */
export function disposalForLease(
  reservation: string,
  grant: Grant | undefined,
  atEnd: EndAction,
  host: string,
): Disposal {
  if (!grant?.leaseEnded)
    return { reason: `its lease no longer has room for it on ${host}`, action: 'shelve' };
  return {
    reason: 'its lease has ended',
    action: atEnd === 'shelve' ? 'shelve' : 'delete',
    snapshotFor: atEnd === 'snapshot' || grant.beforeEnd === 'snapshot' ? reservation : undefined,
  };
}

interface Image {
  readonly id: string;
  readonly owner: string;
  readonly status: string;
  readonly name: string | null;
  readonly leasehold_saved_for?: string;
}

const WARNING_TAG = 'leasehold-reclaiming';
/** Nova changes a server's metadata and tags, saves it and shelves it only in these statuses. */
const STEADY = ['ACTIVE', 'SHUTOFF', 'PAUSED', 'SUSPENDED'];
/** The action that leads on from each status in which Nova refuses to shelve. */
const WAYS_ON = new Map([
  ['VERIFY_RESIZE', 'confirmResize'],
  ['RESCUE', 'unrescue'],
  ['SHELVED', 'shelveOffload'],
]);
const MOST_ATTEMPTS = 3;
/** After this long, a server that could not be shelved is tried again. */
const RETRY_SECONDS = 300;
const STUCK_SECONDS = 900;

interface Obstacle {
  readonly reason: string;
  /** The cause lies in the server. A borrower is not deleted for a fault of the cloud, such as a full Glance. */
  readonly isOwn: boolean;
}

/** What has been tried with a server. After a restart, it is only tried again. */
interface Attempts {
  shelves: number;
  snapshots: number;
  /** When Nova was last seen to have no task under way for it. */
  idleAt: number;
  refusal?: Obstacle & { readonly at: number };
}

export class Evictor {
  private readonly cloud: Cloud;
  private readonly servers: Servers;
  private readonly lockMark: string;
  private readonly attempts = new Map<string, Attempts>();

  constructor(cloud: Cloud, servers: Servers, owner: string) {
    this.cloud = cloud;
    this.servers = servers;
    this.lockMark = `Leasehold (${owner}): `;
  }

  hasLocked({ lockReason }: Server): boolean {
    return lockReason?.startsWith(this.lockMark) ?? false;
  }

  /** Tells a server's owner, and a guest that reads its metadata, when it must be gone. */
  async warn({ act }: Pass, server: Server, at: number): Promise<void> {
    const deadline = formatInstant(at);
    if (server.deadline === deadline || !STEADY.includes(server.status)) return;
    const path = `/servers/${server.id}`;
    await act(`warn ${describeServer(server)} of its deadline, ${deadline}`, async () => {
      // An owner who has filled the quota of metadata or tags must not hold up the reclaim.
      await this.cloud.compute.put(`${path}/tags/${WARNING_TAG}`).catch(ignoring(400, 404, 409));
      await this.cloud.compute
        .post(`${path}/metadata`, { metadata: { [DEADLINE_KEY]: deadline } })
        .catch(ignoring(403, 404, 409));
      await this.servers.reread(server.id);
    });
  }

  async withdrawWarning(act: Pass['act'], server: Server): Promise<void> {
    if (server.deadline === undefined || !STEADY.includes(server.status)) return;
    await act(`withdraw the warning of ${describeServer(server)}`, async () => {
      for (const part of [`tags/${WARNING_TAG}`, `metadata/${DEADLINE_KEY}`])
        await this.cloud.compute.delete(`/servers/${server.id}/${part}`).catch(ignoring(409));
      await this.servers.reread(server.id);
    });
  }

  /**
   * Takes the next step with a server that must leave. Returns what keeps it on its host, if no step can help.
   * A dead compute accepts a shelve and never does it, so there only a deletion is tried.
   */
  async evict(
    pass: CloudPass,
    server: Server,
    disposal: Disposal,
    isHostDead: boolean,
  ): Promise<string | undefined> {
    const { action, snapshotFor, borrowed } = disposal;
    const hasNoWork = server.status === 'SOFT_DELETED' || (server.status === 'ERROR' && !server.hasRun);
    if (hasNoWork || server.task === 'deleting' || (action === 'delete' && snapshotFor === undefined))
      return this.delete(pass, server, disposal.reason);
    if (isHostDead) return `${describeServer(server)} cannot be shelved while its host is down`;
    const obstacle = await this.obstacleOf(server, pass.now);
    if (obstacle?.isOwn && borrowed)
      return this.delete(pass, server, `it cannot be shelved: ${obstacle.reason}`);
    if (obstacle) return `${describeServer(server)} cannot be shelved: ${obstacle.reason}`;
    pass.lookAgain();
    if (!this.hasLocked(server))
      await pass.act(`lock ${describeServer(server)}: ${disposal.reason}`, () =>
        this.servers.run(server.id, 'lock', {
          locked_reason: (this.lockMark + disposal.reason).slice(0, 255),
        }),
      );
    if (server.task?.startsWith('shelving')) return undefined;
    const wayOn = WAYS_ON.get(server.status);
    if (server.task === undefined && wayOn)
      await pass.act(`${wayOn} ${describeServer(server)}`, () =>
        this.servers.run(server.id, wayOn).catch(ignoring(409)),
      );
    else if (server.task === undefined && STEADY.includes(server.status))
      await this.takeOff(pass, server, disposal);
    else if (borrowed && pass.now >= borrowed.patientUntil)
      await this.delete(pass, server, `it is still ${server.task ?? server.status} after its deadline`);
    return undefined;
  }

  /** Gives a server that the driver has locked back to its owner, with the images that were made of it. */
  async release(act: Pass['act'], server: Server): Promise<void> {
    await this.handOverImages(act, server);
    await act(`unlock ${describeServer(server)}`, () =>
      this.servers.run(server.id, 'unlock').catch(ignoring(404)),
    );
    if (!this.attempts.get(server.id)?.refusal) this.attempts.delete(server.id);
  }

  private attemptsOn(id: string, now: number): Attempts {
    const known = this.attempts.get(id);
    const isStale = !known || (known.refusal && now >= known.refusal.at + RETRY_SECONDS);
    const attempts = isStale ? { shelves: 0, snapshots: 0, idleAt: now } : known;
    this.attempts.set(id, attempts);
    return attempts;
  }

  private async obstacleOf({ id, status, task }: Server, now: number): Promise<Obstacle | undefined> {
    const tried = this.attemptsOn(id, now);
    if (status === 'ERROR')
      return { reason: 'its status is ERROR', isOwn: !(await this.wasBeingShelved(id)) };
    if (task === undefined) tried.idleAt = now;
    if (now < tried.idleAt + STUCK_SECONDS) return tried.refusal;
    const remedy = 'if Nova has lost that task, run "openstack server set --state active"';
    return { reason: `it has been ${task} for ${STUCK_SECONDS / 60} minutes; ${remedy}`, isOwn: false };
  }

  /** Whether the last thing done to a server was a shelve. Nova is asked, as its record outlasts the driver's restart. */
  private async wasBeingShelved(id: string): Promise<boolean> {
    const path = `/servers/${id}/os-instance-actions`;
    const newestFirst = await this.cloud.compute.list<{ action: string }>(path, 'instanceActions');
    return newestFirst.find(({ action }) => !action.endsWith('lock'))?.action.startsWith('shelve') ?? false;
  }

  /** Saves, deletes or shelves a server that is locked and idle. */
  private async takeOff(
    pass: CloudPass,
    server: Server,
    { action, snapshotFor, borrowed, reason }: Disposal,
  ): Promise<void> {
    const tried = { ...this.attemptsOn(server.id, pass.now) };
    if (!pass.isDryRun) this.attempts.set(server.id, tried);
    // The snapshot of a server on a volume would be the driver's and not its owner's. Its volume is kept anyway.
    if (snapshotFor !== undefined && server.image !== undefined) {
      const saved = (await this.imagesOf(server)).find((each) => each.leasehold_saved_for === snapshotFor);
      if (!saved && tried.snapshots++ < MOST_ATTEMPTS) {
        const image = {
          name: `${server.name.slice(0, 200)}-at-lease-end`,
          metadata: { leasehold_saved_for: snapshotFor },
        };
        return pass.act(`save an image of ${describeServer(server)}`, async () => {
          await this.servers.run(server.id, 'createImage', image).catch(ignoring(400, 403, 409));
        });
      }
      if (saved?.status === 'active' && action === 'delete') {
        await this.handOverImages(pass.act, server);
        return this.delete(pass, server, reason);
      }
    }
    if (borrowed) await this.warn(pass, server, borrowed.deadline);
    if (tried.shelves >= MOST_ATTEMPTS) {
      tried.refusal = {
        reason: `Nova has failed to shelve it ${MOST_ATTEMPTS} times`,
        isOwn: false,
        at: pass.now,
      };
      return;
    }
    try {
      await pass.act(`shelve ${describeServer(server)}`, () => this.servers.run(server.id, 'shelve'));
      tried.shelves++;
    } catch (error) {
      if (!hasStatus(error, 400, 403, 409)) throw error;
      // The refusal is no obstacle if the server has just become busy.
      if (!/while it is in (?:task|vm)_state/.test(error.detail))
        tried.refusal = { reason: error.detail, isOwn: error.status !== 403, at: pass.now };
    }
  }

  private async delete(pass: CloudPass, server: Server, reason: string): Promise<undefined> {
    pass.lookAgain();
    this.attempts.delete(server.id);
    if (server.task === 'deleting') return;
    // With `reclaim_instance_interval`, a plain deletion would keep the server's place.
    await pass.act(`delete ${describeServer(server)}: ${reason}`, () =>
      this.servers.run(server.id, 'forceDelete').catch(ignoring(404)),
    );
  }

  private imagesOf({ id }: Server): Promise<Image[]> {
    return this.cloud.image.list('/images', 'images', { instance_uuid: id });
  }

  /** An image that an administrator makes of a server is the administrator's, and its owner would not see it listed. */
  private async handOverImages(act: Pass['act'], server: Server): Promise<void> {
    const own = (await this.cloud.whoAmI()).project?.id;
    for (const { id, owner, name, leasehold_saved_for: savedFor } of await this.imagesOf(server)) {
      const isOwnWork = savedFor !== undefined || name?.endsWith('-shelved');
      if (!isOwnWork || owner !== own || owner === server.project) continue;
      const patch = [
        { op: 'replace', path: '/owner', value: server.project },
        { op: 'replace', path: '/visibility', value: 'private' },
      ];
      await act(`give the image ${id} to the owner of ${describeServer(server)}`, () =>
        this.cloud.image.patch(`/images/${id}`, patch).catch(ignoring(404)),
      );
    }
  }
}
