import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import type { Client } from '../client/client.ts';
import {
  type ClientOptions,
  createClient,
  LeaseholdError,
  type Problem,
  UnreachableError,
} from '../client/index.ts';
import { clockFor } from './clock.ts';
import { Failure } from './failure.ts';
import type { Login } from './saved-login.ts';
import type { Terminal } from './terminal.ts';

const WAITS_SECONDS = [0.5, 1, 2];
const LONGEST_WAIT_SECONDS = 10;
const REPLY_WITHIN_SECONDS = 30;
const BUSY_STATUSES = [429, 502, 503, 504];
const NEVER_SENT = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN'];
/**
 * Matches the routes that read the whole site before they reply. A second try would only add to the work of
 * the first.
 */
const SLOW_ROUTES = /\/api\/v1\/(backup|check)$/;

/**
 * Runs `work` with a client of one server, and turns the client's errors into failures of the command.
 * `explain` words a refusal. By default the failure has the server's own words, with times in the user's zone.
 */
export async function withClient<T>(
  terminal: Terminal,
  command: Command,
  login: Login,
  work: (client: Client) => Promise<T>,
  explain?: (problem: Problem) => Failure,
): Promise<T> {
  const clock = clockFor(terminal, command);
  const sender = new RetryingSender(terminal);
  try {
    return await work(createClient({ ...login, fetch: sender.fetch }));
  } catch (error) {
    const isUnavailable =
      error instanceof UnreachableError || (error instanceof LeaseholdError && error.code === 'unavailable');
    if (isUnavailable) {
      const doubt = sender.isInDoubt
        ? '\nThe change may have been made all the same: look before you repeat it.'
        : '';
      throw new Failure('unavailable', error.message + doubt);
    }
    if (!(error instanceof LeaseholdError)) throw error;
    const { problem } = error;
    throw explain?.(problem) ?? new Failure(problem.code, clock.localiseTimes(problem.detail), problem);
  }
}

/** Sends requests, and sends again those that are safe to repeat when the reply is lost or says "busy". */
export class RetryingSender {
  /** Whether the last request is a change that the server may have made without our hearing of it. */
  isInDoubt = false;
  private readonly terminal: Terminal;

  constructor(terminal: Terminal) {
    this.terminal = terminal;
  }

  readonly fetch: NonNullable<ClientOptions['fetch']> = async (url, init) => {
    if (SLOW_ROUTES.test(url)) return this.terminal.fetch(url, init);
    const headers = new Headers(init.headers);
    if (init.method === 'POST' && !headers.has('idempotency-key'))
      headers.set('idempotency-key', randomUUID());
    const waits = isRepeatable(init.method, url) ? [...WAITS_SECONDS] : [];
    this.isInDoubt = false;
    for (;;) {
      const wait = waits.shift();
      try {
        const response = await this.send(url, { ...init, headers });
        if (response.status >= 500) this.isInDoubt = init.method !== 'GET';
        if (wait === undefined || !BUSY_STATUSES.includes(response.status)) return response;
        await response.body?.cancel();
        await this.terminal.sleep(
          Math.min(Number(response.headers.get('retry-after')) || wait, LONGEST_WAIT_SECONDS),
        );
      } catch (error) {
        // If no server is there at all, the error is reported at once.
        if (wasNeverSent(error) && !this.isInDoubt) throw error;
        this.isInDoubt = init.method !== 'GET';
        if (wait === undefined || init.signal?.aborted) throw error;
        await this.terminal.sleep(wait);
      }
    }
  };

  /** Only the wait for a reply to begin is limited, since a stream of events has no end. */
  private async send(url: string, init: RequestInit): Promise<Response> {
    const timeout = new AbortController();
    const giveUp = (): void => timeout.abort(new Error(`no reply in ${REPLY_WITHIN_SECONDS} seconds`));
    const signal = init.signal ? AbortSignal.any([init.signal, timeout.signal]) : timeout.signal;
    const timer = setTimeout(giveUp, REPLY_WITHIN_SECONDS * 1000);
    try {
      return await this.terminal.fetch(url, { ...init, signal });
    } finally {
      clearTimeout(timer);
    }
  }
}

/**
 * Says whether a request is safe to send twice. A second PATCH could add a second reservation, and only
 * leases and jobs can be deleted twice.
 */
function isRepeatable(method: string | undefined, url: string): boolean {
  return method === 'DELETE' ? /\/(leases|jobs)\/[^/]+$/.test(url) : method !== 'PATCH';
}

function wasNeverSent(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return NEVER_SENT.includes((error as NodeJS.ErrnoException).code ?? '') || wasNeverSent(error.cause);
}
