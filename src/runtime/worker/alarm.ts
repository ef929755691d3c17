import type { AlarmStorage } from 'cloudflare:workers';

const LOST_AFTER_MILLISECONDS = 10_000;

/** An object has one alarm. This only ever brings it forward, so that no reason to wake displaces an earlier one. */
export class Alarm {
  private readonly storage: AlarmStorage;
  private ringsAtMs = Infinity;

  constructor(storage: AlarmStorage) {
    this.storage = storage;
  }

  hasRung(): void {
    this.ringsAtMs = Infinity;
  }

  async ringWithin(milliseconds: number): Promise<void> {
    const nowMs = Date.now();
    const isLost = this.ringsAtMs < nowMs - LOST_AFTER_MILLISECONDS;
    if (this.ringsAtMs <= nowMs + milliseconds && !isLost) return;
    this.ringsAtMs = nowMs + milliseconds;
    // No reply need wait for this to be stored: the cron trigger makes up for a lost alarm.
    await this.storage.setAlarm(this.ringsAtMs, { allowUnconfirmed: true });
  }
}
