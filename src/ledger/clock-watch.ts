// Notices when the database's clock is set to another time, before any decision is made at that time.

import { notRun, Refusal } from '../model/refusal.ts';
import { formatDuration } from '../model/time/durations.ts';
import type { Logger } from './logger.ts';
import type { Clock, Head } from './tables/head.ts';

/** A smaller step is an ordinary correction, and is followed at once. */
const TOLERANCE_SECONDS = 60;

/**
 * The database's clock minus the steady one. It is a range, because the database read its clock at some
 * moment during a query.
 */
interface Offset {
  readonly least: number;
  readonly most: number;
}

/** Returns how far the offset has certainly moved. */
function stepBetween(before: Offset, after: Offset): number {
  return Math.max(0, after.least - before.most) + Math.min(0, after.most - before.least);
}

function roughly(seconds: number): string {
  return formatDuration(Math.round(Math.abs(seconds) / 60) * 60);
}

/**
 * Compares the database's clock with a steady clock, which nobody can set and which runs on while the machine
 * sleeps. Both move alike through an outage, so only a step makes them differ.
 *
 * A step is doubted until one of these happens:
 * - The clock is put right.
 * - The new time has lasted for as long as the step was large.
 * - A process that started after the step, and so knows no other time, makes a change.
 */
export class ClockWatch {
  private readonly steadyClock: Clock;
  private readonly logger: Logger;
  private trusted: Offset | undefined;
  /** `since` is on the steady clock. */
  private step: { readonly seconds: number; readonly since: number } | undefined;
  /** How far the last change is ahead of the clock, if that is beyond the tolerance. */
  private aheadSeconds = 0;

  constructor(steadyClock: Clock, logger: Logger) {
    this.steadyClock = steadyClock;
    this.logger = logger;
  }

  /** Why no change may be made, if a step is in doubt. */
  get doubt(): Refusal | undefined {
    if (!this.step) return undefined;
    const { seconds } = this.step;
    return notRun(
      'clock',
      `The database's clock has stepped ${roughly(seconds)} ${seconds > 0 ? 'ahead' : 'back'}, so no change is made and no lease starts or ends; put the clock right, or restart the server if the new time is right`,
    );
  }

  /** Why the site's time stands still, if it does. Changes are still made then. */
  get standstill(): Refusal | undefined {
    if (this.aheadSeconds === 0) return undefined;
    return new Refusal(
      'unavailable',
      `The site's last change is ${roughly(this.aheadSeconds)} ahead of the database's clock, so no lease starts or ends until then; put the clock right, or run "leasehold rewind" if it is right now`,
    );
  }

  /** Fetches the head. While a step is in doubt, its `now` is the time that it would be without the step. */
  async watch(fetchHead: () => Promise<Head>): Promise<Head> {
    const before = this.steadyClock();
    const head = await fetchHead();
    const after = this.steadyClock();
    const offset = { least: head.clock - after, most: head.clock - before };
    const trusted = this.trusted ?? offset;
    const seconds = stepBetween(trusted, offset);
    if (Math.abs(seconds) > TOLERANCE_SECONDS) {
      const expected = Math.floor(after + trusted.least);
      const isTakenUp = seconds > 0 && head.time > after + trusted.most + TOLERANCE_SECONDS;
      const lasted = this.noteStep(seconds, after);
      if (!isTakenUp && lasted < Math.abs(seconds)) return { ...head, now: Math.max(head.time, expected) };
      this.logger.warn("The database's new time is accepted", { stepSeconds: Math.round(seconds) });
    } else if (this.step) this.logger.info("The database's clock is right again");
    this.step = undefined;
    this.trusted = offset;
    this.noteLastChange(head.time - head.clock);
    return head;
  }

  /** Returns how long this step has lasted. */
  private noteStep(seconds: number, steadyNow: number): number {
    if (!this.step || Math.abs(seconds - this.step.seconds) > TOLERANCE_SECONDS) {
      this.step = { seconds, since: steadyNow };
      this.logger.error(`${this.doubt?.message}`);
    }
    return steadyNow - this.step.since;
  }

  private noteLastChange(aheadSeconds: number): void {
    const wasAhead = this.aheadSeconds > 0;
    this.aheadSeconds = aheadSeconds > TOLERANCE_SECONDS ? aheadSeconds : 0;
    if (!wasAhead && this.standstill) this.logger.error(this.standstill.message);
  }
}
