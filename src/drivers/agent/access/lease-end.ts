import type { Grant } from '../../../client/index.ts';
import { counted, escapeControls } from '../../../terminal/text.ts';
import { type Pass, secondsOf } from '../../loop/backend.ts';
import type { Tenancy } from './gate.ts';
import type { Host, UserProcess } from './host.ts';

/** How long before a lease's end each warning is given, the most urgent first. */
const WARNING_SECONDS = [60, 300, 900];

function warningText({ lease, provider, end }: Grant, leftSeconds: number, isEnforcing: boolean): string {
  const left =
    leftSeconds < 60 ? counted(leftSeconds, 'second') : counted(Math.round(leftSeconds / 60), 'minute');
  const lines = [
    `Leasehold: your lease of ${provider} ends in ${left}, at ${end}.`,
    isEnforcing ? 'Your sessions and processes here will then be ended.' : 'Please leave it free by then.',
    `To keep it longer: leasehold leases extend ${lease} --by 1h`,
  ];
  return `\x07\r\n${lines.map(escapeControls).join('\r\n')}\r\n`;
}

/** Tells people on their terminals that their lease is about to end. */
export class Warnings {
  private readonly host: Host;
  private readonly isEnforcing: boolean;
  /**
   * The due warnings that have been given. Each key includes the lease's end, so an extension starts them
   * again.
   */
  private given = new Set<string>();

  constructor(host: Host, isEnforcing: boolean) {
    this.host = host;
    this.isEnforcing = isEnforcing;
  }

  /**
   * Gives the warnings that are due. `lastGrants` maps each admitted account to the grant with which its
   * access ends.
   */
  async give({ now, act }: Pass, lastGrants: ReadonlyMap<Tenancy, Grant>): Promise<void> {
    const given = new Set<string>();
    for (const [{ uid, login }, grant] of lastGrants) {
      const leftSeconds = Math.ceil(secondsOf(grant.end) - now);
      const stage = WARNING_SECONDS.find((seconds) => leftSeconds <= seconds);
      if (stage === undefined || leftSeconds <= 0) continue;
      for (const terminal of await this.host.terminalsOf(uid)) {
        const warning = `${uid} ${terminal} ${grant.end} ${stage}`;
        if (!this.given.has(warning) && !given.has(warning)) {
          await act(`warn ${login} on ${terminal} that lease ${grant.lease} ends at ${grant.end}`, () =>
            this.host.writeToTerminal(terminal, warningText(grant, leftSeconds, this.isEnforcing)),
          );
        }
        given.add(warning);
      }
    }
    this.given = given;
  }
}

/** Follows an account's grants while they overlap or touch, and returns the last. */
export function lastConsecutiveGrant(grant: Grant, own: readonly Grant[]): Grant {
  const end = secondsOf(grant.end);
  const next = own.find((other) => secondsOf(other.start) <= end && secondsOf(other.end) > end);
  return next ? lastConsecutiveGrant(next, own) : grant;
}

export const GRACE_SECONDS = 10;

/**
 * Ends the processes of accounts whose leases are over: SIGTERM first, and SIGKILL after a grace period. A
 * restart of the agent begins that period again.
 */
export class Evictions {
  private readonly host: Host;
  /** What the log says about the processes. */
  private readonly reason: string;
  /** When each account was sent SIGTERM. */
  private readonly askedAt = new Map<number, number>();

  constructor(host: Host, reason = 'whose lease is over') {
    this.host = host;
    this.reason = reason;
  }

  get isUnderWay(): boolean {
    return this.askedAt.size > 0;
  }

  /** Takes the next step for each account that still has processes, and forgets the others. */
  async advance({ now, act }: Pass, leaving: ReadonlyMap<Tenancy, readonly UserProcess[]>): Promise<void> {
    const accounts = new Map([...leaving].map(([{ uid, login }, targets]) => [uid, { login, targets }]));
    for (const uid of this.askedAt.keys()) if (!accounts.has(uid)) this.askedAt.delete(uid);
    for (const [uid, { login, targets }] of accounts) {
      const askedAt = this.askedAt.get(uid);
      if (askedAt !== undefined && now < askedAt + GRACE_SECONDS) continue;
      const signal = askedAt === undefined ? 'SIGTERM' : 'SIGKILL';
      await act(
        `send ${signal} to the processes of ${login} (${targets.length}), ${this.reason}`,
        async () => {
          for (const target of targets) this.host.signal(target, signal);
        },
      );
      this.askedAt.set(uid, askedAt ?? now);
    }
  }
}
