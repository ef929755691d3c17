import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../client/client.ts';
import type { Grant } from '../../client/index.ts';
import { digestOf } from '../../model/values/kubernetes-names.ts';
import { writePrivately } from '../../terminal/files.ts';
import { messageOf, type Warn } from '../loop/backend.ts';
import { type Bookmark, LogReader } from './log-reader.ts';

/** The longest that a job's end waits for its last output. */
const LAST_OUTPUT_MS = 2000;
const RETRY_SECONDS = 5;
const SAVE_EVERY_MS = 10_000;

/** A pod's output from the oldest line that its node still has, until its container ends or the stream breaks. */
type Output = (signal: AbortSignal) => AsyncIterable<string>;

interface Shipment {
  readonly stop: AbortController;
  /** The read that is under way. */
  reading?: Promise<void>;
  /** When the last read began. */
  readAt: number;
  /** True once the output of an ended container has been read to its end. */
  isComplete: boolean;
  bookmark?: Bookmark;
}

/**
 * Sends the output of jobs' pods to the server. A stream that breaks looks like one that ends, so output is read
 * again until its container has ended. Bookmarks are also saved in a folder, for a driver that restarts.
 */
export class LogShipper {
  private readonly client: Client;
  private readonly warn: Warn;
  private readonly folder: string;
  private readonly shipments = new Map<string, Shipment>();
  private driver: string | undefined;

  constructor(client: Client, warn: Warn, folder: string) {
    this.client = client;
    this.warn = warn;
    this.folder = folder;
  }

  /** Follows the output of a running container, unless that is under way or was tried a moment ago. */
  follow(grant: Grant, output: Output, now: number): void {
    const shipment = this.shipmentOf(grant);
    if (now >= shipment.readAt + RETRY_SECONDS) void this.read(grant, shipment, output, now, false);
  }

  /** Sends the rest of an ended container's output, and waits a short while for that. */
  async finish(grant: Grant, output: Output, now: number): Promise<void> {
    const shipment = this.shipmentOf(grant);
    const rest = Promise.resolve(shipment.reading).then(() =>
      shipment.isComplete ? undefined : this.read(grant, shipment, output, now, true),
    );
    await Promise.race([rest, sleep(LAST_OUTPUT_MS, undefined, { ref: false })]);
  }

  /** Forgets the output of every other grant. */
  keepOnly(grants: readonly Grant[]): void {
    const kept = new Set(grants.map(({ id }) => id));
    for (const [id, { stop, reading }] of this.shipments) {
      if (kept.has(id)) continue;
      this.shipments.delete(id);
      stop.abort();
      // A read may still be saving its bookmark, and a pass must not wait for it.
      void Promise.resolve(reading).then(() => rm(this.fileOf(id), { force: true }).catch(() => {}));
    }
  }

  stop(): void {
    for (const { stop } of this.shipments.values()) stop.abort();
  }

  private fileOf(grantId: string): string {
    return join(this.folder, `${digestOf(grantId)}.json`);
  }

  private shipmentOf({ id }: Grant): Shipment {
    const shipment = this.shipments.get(id) ?? {
      stop: new AbortController(),
      readAt: -Infinity,
      isComplete: false,
    };
    this.shipments.set(id, shipment);
    return shipment;
  }

  private read(
    grant: Grant,
    shipment: Shipment,
    output: Output,
    now: number,
    isLast: boolean,
  ): Promise<void> {
    if (shipment.reading) return shipment.reading;
    const { signal } = shipment.stop;
    shipment.readAt = now;
    shipment.reading = this.ship(grant, shipment, output(signal))
      .then(() => {
        shipment.isComplete = isLast;
      })
      .catch((error: unknown) => {
        if (!signal.aborted) this.warn(`Cannot pass on the output of job ${grant.job}: ${messageOf(error)}`);
      })
      .finally(() => {
        shipment.reading = undefined;
      });
    return shipment.reading;
  }

  private async ship({ id }: Grant, shipment: Shipment, output: AsyncIterable<string>): Promise<void> {
    this.driver ??= (await this.client.me()).driver;
    const grants = this.client.grants(this.driver ?? '');
    const file = this.fileOf(id);
    shipment.bookmark ??= await readFile(file, 'utf8')
      .then(JSON.parse)
      .catch(() => undefined);
    const { offset: received } = await grants.appendLog(id, { offset: 0, text: '' });
    const reader = new LogReader(shipment.bookmark, received);
    let savedAt = -Infinity;
    for await (const chunk of output) {
      const piece = reader.read(chunk);
      if (piece) await grants.appendLog(id, piece);
      shipment.bookmark = reader.bookmark;
      if (!piece || !reader.bookmark || performance.now() < savedAt + SAVE_EVERY_MS) continue;
      savedAt = performance.now();
      await writePrivately(file, JSON.stringify(reader.bookmark)).catch((error: NodeJS.ErrnoException) =>
        this.warn(`Cannot write to ${this.folder}: ${error.code}`),
      );
    }
  }
}
