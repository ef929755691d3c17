import type { Grant } from '../../../client/index.ts';
import { formatDuration } from '../../../model/time/durations.ts';
import { counted, escapeControls } from '../../../terminal/text.ts';
import { type Pass, secondsOf } from '../../loop/backend.ts';
import type { Tenancy } from './gate.ts';
import type { Host, UserProcess } from './host.ts';

/** How long before a lease's end each warning is given, the most urgent first. */
const WARNING_SECONDS = [60, 300, 900];

export function titleOf({ lease, job }: Grant): string {
  return lease === undefined ? `shell ${job}` : `lease ${lease}`;
}

/** Returns when a grant's holder must be gone. A shell's deadline may come before its end, or it may have neither. */
function lastMomentOf({ end, deadline }: Grant): string | null | undefined {
  return secondsOf(deadline) < secondsOf(end) ? deadline : end;
}

/** What follows the end of a lease on this host. */
interface Ending {
  readonly isEnforcing: boolean;
  readonly fetchSeconds: number;
}

function warningText(grant: Grant, leftSeconds: number, { isEnforcing, fetchSeconds }: Ending): string {
  const { lease, provider, want } = grant;
  const left =
    leftSeconds < 60 ? counted(leftSeconds, 'second') : counted(Math.round(leftSeconds / 60), 'minute');
  const what = lease === undefined ? 'shell on' : 'lease of';
  const why = want === 'leaving' ? ' Its capacity is needed back.' : '';
  const lines = [
    `Leasehold: your ${what} ${provider} ends in ${left}, at ${lastMomentOf(grant)}.${why}`,
    isEnforcing ? 'Your sessions and processes here will then be ended.' : 'Please leave it free by then.',
    fetchSeconds > 0 &&
      `For ${formatDuration(fetchSeconds)} afterwards you can log in again, with no GPU, to fetch your files.`,
    lease !== undefined && `To keep it longer: leasehold leases extend ${lease} --by 1h`,
  ].filter((line) => line !== false);
  return `\x07\r\n${lines.map(escapeControls).join('\r\n')}\r\n`;
}

/** Tells people on their terminals that their lease or shell is about to end. */
export class Warnings {
  private readonly host: Host;
  private readonly ending: Ending;
  /**
   * The due warnings that have been given. Each key includes the lease's end, so an extension starts them
   * again.
   */
  private given = new Set<string>();

  constructor(host: Host, ending: Ending) {
    this.host = host;
    this.ending = ending;
  }

  /**
   * Gives the warnings that are due. `lastGrants` maps each admitted account to the grant with which its
   * access ends.
   */
  async give({ now, act }: Pass, lastGrants: ReadonlyMap<Tenancy, Grant>): Promise<void> {
    const given = new Set<string>();
    for (const [{ uid, login }, grant] of lastGrants) {
      const end = lastMomentOf(grant);
      const leftSeconds = Math.ceil(secondsOf(end) - now);
      const stage = WARNING_SECONDS.find((seconds) => leftSeconds <= seconds);
      if (stage === undefined || leftSeconds <= 0) continue;
      for (const terminal of await this.host.terminalsOf(uid)) {
        const warning = `${uid} ${terminal} ${end} ${stage}`;
        if (!this.given.has(warning) && !given.has(warning)) {
          await act(`warn ${login} on ${terminal} that ${titleOf(grant)} ends at ${end}`, () =>
            this.host.writeToTerminal(terminal, warningText(grant, leftSeconds, this.ending)),
          );
        }
        given.add(warning);
      }
    }
    this.given = given;
  }
}

/** Follows an account's leases while they overlap or touch, and returns the last. A shell stands alone. */
export function lastConsecutiveGrant(grant: Grant, own: readonly Grant[]): Grant {
  const end = secondsOf(grant.end);
  const next = own.find(
    (other) => !grant.shell && !other.shell && secondsOf(other.start) <= end && secondsOf(other.end) > end,
  );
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
