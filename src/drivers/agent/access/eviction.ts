import type { Pass } from '../../loop/backend.ts';
import type { Tenancy } from './gate.ts';
import type { Host, OwnProcess } from './host.ts';

export const GRACE_SECONDS = 10;

/** Ends the processes of accounts whose leases are over. After a restart their grace begins again. */
export class Evictions {
  private readonly host: Host;
  /** When each account was sent SIGTERM. */
  private readonly askedAt = new Map<number, number>();

  constructor(host: Host) {
    this.host = host;
  }

  get isUnderWay(): boolean {
    return this.askedAt.size > 0;
  }

  /** Takes the next step for each account that still has processes, and forgets the others. */
  async advance({ now, act }: Pass, leaving: ReadonlyMap<Tenancy, readonly OwnProcess[]>): Promise<void> {
    const accounts = new Map([...leaving].map(([{ uid, login }, targets]) => [uid, { login, targets }]));
    for (const uid of this.askedAt.keys()) if (!accounts.has(uid)) this.askedAt.delete(uid);
    for (const [uid, { login, targets }] of accounts) {
      const askedAt = this.askedAt.get(uid);
      if (askedAt !== undefined && now < askedAt + GRACE_SECONDS) continue;
      const signal = askedAt === undefined ? 'SIGTERM' : 'SIGKILL';
      await act(
        `send ${signal} to the processes of ${login} (${targets.length}), whose lease is over`,
        async () => {
          for (const target of targets) this.host.signal(target, signal);
        },
      );
      this.askedAt.set(uid, askedAt ?? now);
    }
  }
}
