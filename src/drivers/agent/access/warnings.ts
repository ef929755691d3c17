import type { Grant } from '../../../client/index.ts';
import { counted, harmless } from '../../../terminal/text.ts';
import { type Pass, secondsOf } from '../../loop/backend.ts';
import type { Tenancy } from './gate.ts';
import type { Host } from './host.ts';

/** How long before the end a warning is given, the most urgent first. */
const WARNING_SECONDS = [60, 300, 900];

function warningText({ lease, provider, end }: Grant, leftSeconds: number, isEnforcing: boolean): string {
  const left =
    leftSeconds < 60 ? counted(leftSeconds, 'second') : counted(Math.round(leftSeconds / 60), 'minute');
  const lines = [
    `Leasehold: your lease of ${provider} ends in ${left}, at ${end}.`,
    isEnforcing ? 'Your sessions and processes here will then be ended.' : 'Please leave it free by then.',
    `To keep it longer: leasehold leases extend ${lease} --by 1h`,
  ];
  return `\x07\r\n${lines.map(harmless).join('\r\n')}\r\n`;
}

/** Tells people on their terminals that their lease is about to end. */
export class Warnings {
  private readonly host: Host;
  private readonly isEnforcing: boolean;
  /** The warnings that are due and were given. Each names its end, so an extension starts them afresh. */
  private given = new Set<string>();

  constructor(host: Host, isEnforcing: boolean) {
    this.host = host;
    this.isEnforcing = isEnforcing;
  }

  /** `lastGrants` has, for each account that is in, the grant with which its stay ends. */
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
            this.host.tell(terminal, warningText(grant, leftSeconds, this.isEnforcing)),
          );
        }
        given.add(warning);
      }
    }
    this.given = given;
  }
}

/** Of an account's grants, the one after which it has none, following those that overlap or touch. */
export function lastOfStay(grant: Grant, own: readonly Grant[]): Grant {
  const end = secondsOf(grant.end);
  const next = own.find((other) => secondsOf(other.start) <= end && secondsOf(other.end) > end);
  return next ? lastOfStay(next, own) : grant;
}
