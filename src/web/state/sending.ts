// The `fetch` under the page's client. Every request times out, and every change takes effect at most once.
import type { Problem } from '../../client/index.ts';
import { UnknownOutcomeError } from '../format/errors.ts';
import { readPreference, savePreference } from './preferences.ts';
import { Store } from './store.ts';

export const TIMEOUT_MS = 30_000;
const RETRY_AFTER_MS = [300, 1500];
/** The server forgets an idempotency key after a day. */
const KEY_KEPT_MS = 24 * 3600 * 1000;

/** These POSTs only ask something. */
const QUESTION = /\/(?:forecast|offers|preview)$/;

/** Counts the changes that have been sent and not yet answered. */
export const changesUnderWay = new Store(0);

/** A change that was sent and got no answer. */
interface Unanswered {
  readonly url: string;
  /** A hash of the whole request, so that what the user typed is not stored. */
  readonly digest: number;
  readonly key: string;
  readonly sentAt: number;
}

/** This copy serves if the browser blocks storage. */
let lastSaved: readonly Unanswered[] = [];

function unanswered(): readonly Unanswered[] {
  try {
    const all: readonly Unanswered[] = JSON.parse(readPreference('unanswered') ?? 'null') ?? lastSaved;
    return all.filter(({ sentAt }) => Date.now() - sentAt < KEY_KEPT_MS);
  } catch {
    return lastSaved;
  }
}

function saveUnanswered(all: readonly Unanswered[]): void {
  lastSaved = all;
  savePreference('unanswered', JSON.stringify(all));
}

/** Returns the FNV-1a hash of a text. Plain HTTP has no `crypto.subtle`. */
function digestOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++)
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x1000193);
  return hash;
}

function startTimeout(): { signal: AbortSignal; stop: () => void } {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(new Error('no answer in time')), TIMEOUT_MS);
  return { signal: timeout.signal, stop: () => clearTimeout(timer) };
}

/** Fetches a reply with its whole body, because a connection can also fail or hang after the headers. */
async function fetchWhole(url: string, init: RequestInit, timeout: AbortSignal): Promise<Response> {
  const signal = init.signal ? AbortSignal.any([init.signal, timeout]) : timeout;
  const response = await fetch(url, { ...init, signal });
  await response.clone().arrayBuffer();
  return response;
}

/** Sends a request once, and gives up if its answer takes too long. */
export async function fetchInTime(url: string, init: RequestInit): Promise<Response> {
  const timeout = startTimeout();
  return fetchWhole(url, init, timeout.signal).finally(timeout.stop);
}

async function wasNotRun(response: Response | undefined): Promise<boolean> {
  const problem = (await response
    ?.clone()
    .json()
    .catch(() => undefined)) as Problem | undefined;
  return problem?.cause?.kind === 'not-run';
}

/**
 * Repeats a change until the server accepts or refuses it. A 5xx can follow a commit, so it counts as a refusal
 * only if the server has said of every attempt that it was not run.
 */
async function fetchOutcome(url: string, init: RequestInit, wasSentBefore: boolean): Promise<Response> {
  const timeout = startTimeout();
  let isInDoubt = wasSentBefore;
  try {
    for (const waitMs of [...RETRY_AFTER_MS, undefined]) {
      const response = await fetchWhole(url, init, timeout.signal).catch(() => undefined);
      if (response && response.status < 500) return response;
      isInDoubt ||= !(await wasNotRun(response));
      if (response && !isInDoubt && waitMs === undefined) return response;
      if (waitMs === undefined || timeout.signal.aborted) break;
      await new Promise((waited) => setTimeout(waited, waitMs));
    }
    throw new UnknownOutcomeError();
  } finally {
    timeout.stop();
  }
}

/** Tells whether what a POST made has since been cancelled or deleted. */
async function isGone(url: string, made: Response): Promise<boolean> {
  const { id } = (await made.clone().json()) as { id: string };
  const stored = await fetchInTime(`${url}/${id}`, {}).catch(() => undefined);
  if (!stored?.ok) return stored?.status === 404;
  const { status } = (await stored.json()) as { status?: string };
  return ['cancelled', 'ended', 'expired', 'withdrawn', 'declined', 'lapsed'].includes(status ?? '');
}

/**
 * Sends a change with an idempotency key. The key is stored until an answer comes, so the same change gets
 * the same key when the user tries again, even after a reload.
 */
async function sendOnce(url: string, init: RequestInit): Promise<Response> {
  const headers = new Headers(init.headers);
  const digest = digestOf(JSON.stringify([init.method, url, headers.get('if-match'), init.body]));
  const earlier = unanswered().find((each) => each.url === url && each.digest === digest);
  // `randomUUID` is missing on plain HTTP.
  const key = earlier?.key ?? crypto.getRandomValues(new Uint32Array(4)).join('-');
  if (!earlier) saveUnanswered([...unanswered(), { url, digest, key, sentAt: Date.now() }]);
  headers.set('idempotency-key', key);
  const response = await fetchOutcome(url, { ...init, headers }, earlier !== undefined);
  // A refusal may come before the key is looked at, so only a success settles an earlier attempt.
  if (!response.ok && (earlier || response.status === 401 || response.status === 429)) return response;
  // After a change to a record, an unanswered change to the same record is no longer a retry.
  const isSuperseded = (each: Unanswered): boolean =>
    response.ok && init.method !== 'POST' && each.url === url;
  saveUnanswered(unanswered().filter((each) => each.key !== key && !isSuperseded(each)));
  // Someone who has cancelled what the first attempt made, and asks again, wants a new one.
  const isStale =
    earlier && init.method === 'POST' && response.status === 201 && (await isGone(url, response));
  return isStale ? sendOnce(url, init) : response;
}

export async function fetchForPage(url: string, init: RequestInit): Promise<Response> {
  if (new Headers(init.headers).get('accept') === 'text/event-stream') return fetch(url, init);
  if (init.method === 'GET' || (init.method === 'POST' && QUESTION.test(url))) return fetchInTime(url, init);
  changesUnderWay.set(changesUnderWay.value + 1);
  return sendOnce(url, init).finally(() => changesUnderWay.set(changesUnderWay.value - 1));
}
