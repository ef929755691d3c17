// Reads the Worker's settings from its variables and secrets, within the limits of an isolate.

import type { AllowList } from '../../delivery/webhooks/addresses.ts';
import type { Post, PostReply, WebhookOptions } from '../../delivery/webhooks/consumers.ts';
import { Guard } from '../../delivery/webhooks/guard.ts';
import { consoleLogger, LOG_LEVELS, type Logger, type LogLevel } from '../../ledger/logger.ts';
import { BOUNDS, type ConcurrencyLimits, type Policy } from '../../model/bounds.ts';
import { ParseError } from '../../model/refusal.ts';
import { type Environment, readSetting, readVariable } from '../settings/environment.ts';
import {
  FAILED_SIGN_INS_PER_MINUTE,
  FAIR_SHARE_AFTER,
  KEEP_AUDIT,
  MAX_LIVE_LEASES,
  MAX_MIN_RUN,
  MAX_NOTICE,
  policyOf,
  REQUESTS_PER_MINUTE,
  switchesIn,
} from '../settings/policy.ts';
import { allowListIn, MAKE_A_TOKEN, type SiteSettings, siteSettingsIn } from '../site.ts';

/** This many leases take about half of an isolate's 128 MB, as bench/isolate.ts measures it. */
export const LEASES_IN_AN_ISOLATE = 40_000;

/** The requests under way share the other half of the isolate's memory. */
const CONCURRENCY: ConcurrencyLimits = {
  concurrentRequests: 500,
  concurrentBodyBytes: BOUNDS.bodyBytes,
  concurrentStreams: 500,
};

/** Secrets, bindings, and the `[vars]` of wrangler.toml, which may be any JSON. */
export type Variables = Readonly<Record<string, unknown>>;

export interface WorkerSettings {
  readonly databaseUrl: string;
  readonly logger: Logger;
  readonly policy: Policy;
  readonly site: SiteSettings;
  readonly webhooks: WebhookOptions;
}

function parseLogLevel(text: string): LogLevel {
  const level = LOG_LEVELS.find((each) => each === text);
  if (level) return level;
  throw new ParseError(`give one of ${LOG_LEVELS.join(', ')}`);
}

function parseLiveLeases(text: string): number {
  const count = MAX_LIVE_LEASES.parse(text);
  if (count !== 'off' && count <= LEASES_IN_AN_ISOLATE) return count;
  throw new ParseError(
    `a Worker has room for at most ${LEASES_IN_AN_ISOLATE}; run "leasehold serve" for more`,
  );
}

function policyIn(env: Environment): Policy {
  const choices = {
    ...switchesIn(env),
    maxNotice: readSetting(env, MAX_NOTICE),
    maxMinRun: readSetting(env, MAX_MIN_RUN),
    keepAudit: readSetting(env, KEEP_AUDIT),
    fairShareAfter: readSetting(env, FAIR_SHARE_AFTER),
    requestsPerMinute: readSetting(env, REQUESTS_PER_MINUTE),
    failedSignInsPerMinute: readSetting(env, FAILED_SIGN_INS_PER_MINUTE),
    maxLiveLeases: readVariable(env, MAX_LIVE_LEASES.variable, parseLiveLeases) ?? LEASES_IN_AN_ISOLATE,
  };
  return { ...policyOf(choices, CONCURRENCY), isMemoryFixed: true };
}

function secretIn(env: Environment, variable: string, meaning: string): string {
  const secret = readVariable(env, variable, String);
  if (secret !== undefined) return secret;
  throw new ParseError(
    `${variable} is not set; run "npx wrangler secret put ${variable}", and give ${meaning}`,
  );
}

function settingsIn(env: Environment): WorkerSettings {
  const databaseUrl = secretIn(
    env,
    'DATABASE_URL',
    'a PostgreSQL database: postgres://user:password@host/name',
  );
  secretIn(env, 'LEASEHOLD_ADMIN_TOKEN', `the administrator's token: ${MAKE_A_TOKEN}`);
  const logger = consoleLogger(readVariable(env, 'LEASEHOLD_LOG_LEVEL', parseLogLevel) ?? 'info');
  const webhooks = webhookOptionsFor(allowListIn(env));
  return { databaseUrl, logger, webhooks, policy: policyIn(env), site: siteSettingsIn(env, logger) };
}

/**
 * Reads the settings, and refuses any of Leasehold's variables that nothing has read. That way no list of the
 * variables that only Node supports has to be kept up to date.
 */
export function workerSettingsIn(variables: Variables): WorkerSettings {
  const given = Object.entries(variables)
    .filter(([name]) => name.startsWith('LEASEHOLD_') || name === 'DATABASE_URL')
    .map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)] as const)
    .filter(([, text]) => text.trim() !== '');
  const unread = new Set(given.map(([name]) => name));
  const env = new Proxy<Environment>(Object.fromEntries(given), {
    get(texts, name: string) {
      unread.delete(name);
      return texts[name];
    },
  });
  const settings = settingsIn(env);
  if (unread.size === 0) return settings;
  throw new ParseError(
    `A Worker has no setting ${[...unread].join(' or ')}; correct the name, or remove it if it is for "leasehold serve" alone`,
  );
}

async function send({ url, headers, body }: Post, signal: AbortSignal): Promise<PostReply> {
  const response = await fetch(url, { method: 'POST', headers, body, signal, redirect: 'manual' }).catch(
    () => {
      throw new Error('The connection failed');
    },
  );
  await response.body?.cancel();
  return { status: response.status, retryAfter: response.headers.get('retry-after') ?? undefined };
}

/** `fetch` looks a name up by itself, so the guard gets no resolver. */
function webhookOptionsFor(allowed: AllowList): WebhookOptions {
  return { guard: new Guard(allowed, null), send };
}
