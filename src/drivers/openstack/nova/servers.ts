import type { Service } from '../rest/service.ts';
import type { FlavorSize } from './flavors.ts';
import { isOwnClass } from './placement.ts';

/** The fields of Nova's reply that the driver reads. A cell that is down leaves most of them out. */
interface ServerReply {
  readonly id: string;
  readonly name?: string;
  readonly tenant_id: string;
  readonly status: string;
  readonly created: string;
  readonly updated?: string;
  readonly image?: { readonly id: string } | '';
  readonly flavor?: FlavorSize & { readonly extra_specs?: Readonly<Record<string, string>> };
  readonly metadata?: Readonly<Record<string, string>>;
  readonly locked_reason?: string | null;
  readonly fault?: { readonly message: string };
  readonly 'OS-EXT-SRV-ATTR:hypervisor_hostname'?: string | null;
  readonly 'OS-EXT-STS:task_state'?: string | null;
  readonly 'OS-SRV-USG:launched_at'?: string | null;
}

export interface Server {
  readonly id: string;
  readonly name: string;
  readonly project: string;
  readonly status: string;
  /** What Nova is doing with it, if anything. */
  readonly task: string | undefined;
  /** Its hypervisor's name. A server that is offloaded has none, even while Nova still shows one. */
  readonly node: string | undefined;
  readonly createdAt: number;
  readonly hasRun: boolean;
  /** The id of its image. A server that boots from a volume has none. */
  readonly image: string | undefined;
  readonly size: FlavorSize;
  /** The extra specs that its flavor had at its boot. Unlike tags and metadata, its owner cannot change them. */
  readonly specs: Readonly<Record<string, string>>;
  /** The driver's resource class that its flavor asks for. */
  readonly className: string | undefined;
  /** The deadline of which it has been warned. */
  readonly deadline: string | undefined;
  readonly lockReason: string | undefined;
  readonly fault: string | undefined;
}

export const DEADLINE_KEY = 'leasehold:deadline';
export const OFFLOADED = 'SHELVED_OFFLOADED';

/**
 * Changes are asked for from this long before the last read, since Nova may commit one late. They are never asked
 * for from after the latest one that was seen, in case this machine's clock is ahead.
 */
const OVERLAP_SECONDS = 60;
/** Nova does not count every change as an update, so all servers are read again this often. */
const READ_ALL_SECONDS = 900;

function serverOf(reply: ServerReply): Server {
  const { id, name = id, status, image, metadata } = reply;
  const { vcpus = 0, ram = 0, disk = 0, extra_specs: specs = {} } = reply.flavor ?? {};
  const task = reply['OS-EXT-STS:task_state'] ?? undefined;
  const node = reply['OS-EXT-SRV-ATTR:hypervisor_hostname'];
  return {
    id,
    name,
    project: reply.tenant_id,
    status,
    task,
    node: (status === OFFLOADED && task === undefined) || !node ? undefined : node,
    createdAt: Date.parse(reply.created) / 1000,
    hasRun: Boolean(reply['OS-SRV-USG:launched_at']),
    image: image ? image.id : undefined,
    size: { vcpus, ram, disk },
    specs,
    className: Object.keys(specs)
      .map((key) => key.replace(/^resources:/, ''))
      .find(isOwnClass),
    deadline: metadata?.[DEADLINE_KEY],
    lockReason: reply.locked_reason ?? undefined,
    fault: reply.fault?.message,
  };
}

export function describeServer({ id, name }: Server): string {
  return `the server ${JSON.stringify(name)} (${id})`;
}

/** The cloud's servers. After the first read, only those that have changed are asked for. */
export class Servers {
  private readonly compute: Service;
  private byId = new Map<string, Server>();
  private readAt = -Infinity;
  private allReadAt = -Infinity;
  /** The time of the latest update that a list has shown, by Nova's clock. */
  private latestUpdate = 0;

  constructor(compute: Service) {
    this.compute = compute;
  }

  all(): Server[] {
    return [...this.byId.values()];
  }

  async refresh(now: number): Promise<void> {
    const readsAll = now >= this.allReadAt + READ_ALL_SECONDS || now < this.readAt || this.latestUpdate === 0;
    const since = readsAll
      ? undefined
      : {
          'changes-since': new Date(
            1000 * Math.min(this.readAt - OVERLAP_SECONDS, this.latestUpdate),
          ).toISOString(),
        };
    const replies = await this.compute.list<ServerReply>('/servers/detail', 'servers', {
      all_tenants: true,
      ...since,
    });
    if (readsAll) [this.byId, this.allReadAt] = [new Map(), now];
    for (const reply of replies) {
      this.store(reply);
      this.latestUpdate = Math.max(this.latestUpdate, Date.parse(reply.updated ?? '') / 1000 || 0);
    }
    this.readAt = now;
  }

  /** Asks Nova for one server as it is now. */
  async reread(id: string): Promise<Server | undefined> {
    const reply = await this.compute.find<{ server: ServerReply }>(`/servers/${id}`);
    if (reply) this.store(reply.server);
    else this.byId.delete(id);
    return this.byId.get(id);
  }

  /** Returns a server, and asks Nova only if it is not known. */
  async find(id: string): Promise<Server | undefined> {
    return this.byId.get(id) ?? this.reread(id);
  }

  async run(id: string, action: string, argument: object | null = null): Promise<void> {
    await this.compute.post(`/servers/${id}/action`, { [action]: argument }).finally(() => this.reread(id));
  }

  async delete(id: string): Promise<void> {
    await this.compute.delete(`/servers/${id}`);
    await this.reread(id);
  }

  private store(reply: ServerReply): void {
    if (reply.status === 'DELETED') this.byId.delete(reply.id);
    else this.byId.set(reply.id, serverOf(reply));
  }
}
