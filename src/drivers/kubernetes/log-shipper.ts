import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../client/client.ts';
import type { Grant } from '../../client/index.ts';
import { type Log, messageOf } from '../loop/backend.ts';

/** The longest that a job's end waits for its last output. */
const LAST_OUTPUT_MS = 2000;
const RETRY_SECONDS = 5;

/** A pod's output from its beginning, until its container ends. */
type Output = (signal: AbortSignal) => AsyncIterable<string>;

interface Shipment {
  readonly stop: AbortController;
  done: Promise<void>;
  failedAt?: number;
}

/**
 * Sends the output of jobs' pods to the server. After any break it starts from the beginning, and the server
 * skips what it has.
 */
export class LogShipper {
  private readonly client: Client;
  private readonly log: Log;
  private readonly shipments = new Map<string, Shipment>();
  private driver: string | undefined;

  constructor(client: Client, log: Log) {
    this.client = client;
    this.log = log;
  }

  /**
   * Starts to follow a pod's output, unless that is under way or done. Only a grant's first error is logged.
   */
  follow(grant: Grant, output: Output, now: number): void {
    const before = this.shipments.get(grant.id);
    if (before && now < (before.failedAt ?? Infinity) + RETRY_SECONDS) return;
    const stop = new AbortController();
    const shipment: Shipment = {
      stop,
      done: this.ship(grant, output(stop.signal)).catch((error: unknown) => {
        shipment.failedAt = now;
        if (!before && !stop.signal.aborted)
          this.log('warn', `Cannot pass on the output of job ${grant.job}: ${messageOf(error)}`);
      }),
    };
    this.shipments.set(grant.id, shipment);
  }

  async awaitEnd({ id }: Grant): Promise<void> {
    await Promise.race([this.shipments.get(id)?.done, sleep(LAST_OUTPUT_MS, undefined, { ref: false })]);
  }

  keepOnly(grants: readonly Grant[]): void {
    const kept = new Set(grants.map(({ id }) => id));
    for (const [id, { stop }] of this.shipments) if (!kept.has(id) && this.shipments.delete(id)) stop.abort();
  }

  private async ship({ id }: Grant, output: AsyncIterable<string>): Promise<void> {
    this.driver ??= (await this.client.me()).driver;
    const grants = this.client.grants(this.driver ?? '');
    let [offset, received] = [0, 0];
    for await (const piece of output) {
      // The API takes no NUL.
      const text = piece.replaceAll('\0', '\ufffd');
      const end = offset + Buffer.byteLength(text);
      if (end > received) received = (await grants.appendLog(id, { offset, text })).offset;
      offset = end;
    }
  }
}
