import type { Client } from '../../../client/client.ts';
import { type Log, messageOf } from '../../loop/backend.ts';
import type { Run } from './folder.ts';
import { readOutput } from './output.ts';
import { isKept } from './tree.ts';

interface Progress {
  offset: number;
  isSending: boolean;
  isComplete: boolean;
  hasWarned: boolean;
}

/** Sends jobs' output beside the passes, so that a slow server delays no deadline. */
export class LogShipper {
  private readonly client: Client;
  private readonly log: Log;
  private readonly progress = new Map<string, Progress>();

  constructor(client: Client, log: Log) {
    this.client = client;
    this.log = log;
  }

  /** Whether the server has all that the job will ever write. */
  isComplete({ grant }: Run): boolean {
    return this.progress.get(grant)?.isComplete ?? false;
  }

  /** Sends what is new. It never rejects: the next call tries again. */
  async ship(driver: string, run: Run): Promise<void> {
    const progress = this.progress.get(run.grant) ?? {
      offset: 0,
      isSending: false,
      isComplete: false,
      hasWarned: false,
    };
    if (progress.isSending || progress.isComplete) return;
    this.progress.set(run.grant, progress);
    progress.isSending = true;
    try {
      await this.sendRest(driver, run, progress);
    } catch (error) {
      if (!progress.hasWarned) this.log('warn', `Cannot send the log of job ${run.job}: ${messageOf(error)}`);
      progress.hasWarned = true;
    } finally {
      progress.isSending = false;
    }
  }

  forget({ grant }: Run): void {
    this.progress.delete(grant);
  }

  /** After a restart it begins at 0, and the server's first reply says how far to skip. */
  private async sendRest(driver: string, run: Run, progress: Progress): Promise<void> {
    for (;;) {
      const hasEnded = !isKept(run);
      const piece = await readOutput(run.folder, progress.offset, hasEnded);
      if (piece.text === '') {
        progress.isComplete = hasEnded;
        return;
      }
      const received = await this.client.grants(driver).appendLog(run.grant, piece);
      progress.offset = Math.max(received.offset, piece.offset + Buffer.byteLength(piece.text));
    }
  }
}
