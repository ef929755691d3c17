// Takes letters from the outbox, writes their text and sends them, with retries.

import { describeError } from '../../ledger/failures.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { LogFields, Logger } from '../../ledger/logger.ts';
import { withTimeout } from '../../ledger/time-limits.ts';
import type { Letter } from '../../model/delivery.ts';
import { type Composed, compose } from './compose.ts';
import { RULES } from './rules.ts';
import type { MailStyle, Message } from './wording.ts';

/** The mail server works, but refuses this message, either permanently or for now. */
export class Rejection extends Error {
  readonly isPermanent: boolean;

  constructor(message: string, isPermanent: boolean) {
    super(message);
    this.isPermanent = isPermanent;
  }
}

/** Resolves once the server has taken the message. Any error but a `Rejection` means that no mail gets through. */
export type Transport = (message: Message, signal: AbortSignal) => Promise<void>;

/** This timeout covers writing a message, connecting, and the server's answer. */
const TIMEOUT_SECONDS = 45;
/** If a process dies in the middle of a send, that letter waits this long. */
const CLAIM_SECONDS = 60;
const FIRST_RETRY_SECONDS = 10;
const LONGEST_RETRY_SECONDS = 300;
const LONGEST_PAUSE_SECONDS = 60;
const GRACE_MILLISECONDS = 2000;

interface MailSenderOptions {
  readonly ledger: Ledger;
  readonly logger: Logger;
  readonly transport: Transport;
  readonly style: MailStyle;
}

function fieldsOf({ lease, kind, user }: Letter): LogFields {
  return { lease, kind, user };
}

/**
 * Sends the letters that are due, one at a time. Every process has a sender, and a claim on each letter keeps
 * two from sending it.
 */
export class MailSender {
  private readonly options: MailSenderOptions;
  private readonly cutOff = new AbortController();
  private isStopping = false;
  /** Counts the tries in a row on which no mail got through, and holds the earliest time for the next. */
  private outage = { tries: 0, until: 0 };

  constructor(options: MailSenderOptions) {
    this.options = options;
  }

  /** Resolves once nothing is due. Call it each second, but not while a call is under way. */
  async tick(): Promise<void> {
    while (!this.isStopping) {
      const now = await this.now();
      if (now < this.outage.until) return;
      const letter = await this.options.ledger.outbox.claim(now, now + CLAIM_SECONDS);
      if (!letter) return;
      await this.deliver(letter);
    }
  }

  /** Begins no other send, and gives the one under way a moment to finish. `stopTicks` waits for the last tick. */
  async close(stopTicks: () => Promise<void>): Promise<void> {
    this.isStopping = true;
    const timer = setTimeout(() => this.cutOff.abort(), GRACE_MILLISECONDS);
    await stopTicks();
    clearTimeout(timer);
  }

  private async deliver(letter: Letter): Promise<void> {
    const { ledger, logger } = this.options;
    let sent: Composed;
    try {
      sent = await withTimeout(TIMEOUT_SECONDS, (signal) => this.send(letter, signal), this.cutOff.signal);
    } catch (error) {
      return this.fail(letter, error);
    }
    const { message, gist, through, quietSeconds } = sent;
    const quietUntil = message ? (await this.now()) + quietSeconds : letter.quietUntil;
    await ledger.outbox.settle(letter, { sentThrough: through, gist, quietUntil, lastError: null });
    if (!message) return logger.debug('Stale mail was dropped', fieldsOf(letter));
    if (this.outage.tries > 0) logger.info('Mail works again');
    this.outage = { tries: 0, until: 0 };
    logger.info('Mail was sent', fieldsOf(letter));
  }

  private async send(letter: Letter, signal: AbortSignal): Promise<Composed> {
    const { ledger, transport, style } = this.options;
    const composed = await compose(ledger, letter, style, signal);
    if (composed.message) await transport(composed.message, signal);
    return composed;
  }

  private async fail(letter: Letter, error: unknown): Promise<void> {
    const { ledger, logger } = this.options;
    const [now, cause] = [await this.now(), describeError(error)];
    if (this.cutOff.signal.aborted) return ledger.outbox.postpone(letter, now, null);
    if (error instanceof Rejection && error.isPermanent) {
      logger.warn('Mail was refused, and is given up', { ...fieldsOf(letter), cause });
      const quietUntil = now + RULES[letter.kind].quietSeconds;
      return ledger.outbox.settle(letter, {
        sentThrough: letter.seq,
        gist: letter.gist,
        quietUntil,
        lastError: cause,
      });
    }
    if (!(error instanceof Rejection)) this.pause(now, cause);
    else if (letter.failures === 0) logger.warn('Mail was put off', { ...fieldsOf(letter), cause });
    // The letter waits longer than the sender pauses, so that a letter which breaks the connection does not
    // block the others.
    const waitSeconds = Math.min(FIRST_RETRY_SECONDS * 2 ** letter.failures, LONGEST_RETRY_SECONDS);
    await ledger.outbox.postpone(letter, now + waitSeconds, cause);
  }

  private pause(now: number, cause: string): void {
    const { tries } = this.outage;
    // Only the first failure of an outage is logged.
    if (tries === 0) this.options.logger.warn('Mail does not get through, and waits', { cause });
    this.outage = { tries: tries + 1, until: now + Math.min(2 ** tries, LONGEST_PAUSE_SECONDS) };
  }

  private now(): Promise<number> {
    return this.options.ledger.read(({ now }) => now);
  }
}
