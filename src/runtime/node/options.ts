// The flags of `leasehold serve`, and the environment variables that stand for them.

import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { getHeapStatistics } from 'node:v8';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Range, rangeOf } from '../../delivery/webhooks/addresses.ts';
import { LOG_LEVELS, type LogLevel } from '../../ledger/logger.ts';
import { LEASE_WEIGHT } from '../../model/memory-weight.ts';
import { ParseError } from '../../model/refusal.ts';
import { formatDuration } from '../../model/time/durations.ts';
import type { Environment } from '../../terminal/terminal.ts';
import type { Setting } from '../settings/environment.ts';
import {
  FAILED_SIGN_INS_PER_MINUTE,
  FAIR_SHARE_AFTER,
  KEEP_AUDIT,
  MAX_LIVE_LEASES,
  MAX_MIN_RUN,
  MAX_NOTICE,
  type PolicySettings,
  REQUESTS_PER_MINUTE,
  switchesIn,
} from '../settings/policy.ts';
import { LOG_FORMATS, type LogFormat } from './logger.ts';

/**
 * Returns the flag for a setting, which overrides the setting's variable. `shown` is the default as the help
 * prints it.
 */
function settingOption<T>(flags: string, meaning: string, setting: Setting<T>, shown?: string): Option {
  function parse(text: string): T {
    try {
      return setting.parse(text);
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      throw new InvalidArgumentError(`${error.message.replace(/^./, (first) => first.toUpperCase())}.`);
    }
  }
  return new Option(flags, meaning).env(setting.variable).argParser(parse).default(setting.byDefault, shown);
}

function parseProxies(text: string, earlier: readonly Range[] = []): Range[] {
  const entries = text.split(/[\s,]+/).filter(Boolean);
  const ranges = entries.map((entry) => {
    const range = rangeOf(entry);
    if (range) return range;
    throw new InvalidArgumentError(
      `${JSON.stringify(entry)} is not an address, or a range such as 10.0.0.0/8.`,
    );
  });
  return [...earlier, ...ranges];
}

function rateOptions(): Option[] {
  return [
    settingOption('--requests-per-minute <count>', 'the most from one caller, or "off"', REQUESTS_PER_MINUTE),
    settingOption(
      '--failed-sign-ins-per-minute <count>',
      'the most from one address, or "off"',
      FAILED_SIGN_INS_PER_MINUTE,
    ),
    new Option('--trusted-proxies <addresses>', 'addresses and CIDR ranges whose X-Forwarded-For is believed')
      .env('LEASEHOLD_TRUSTED_PROXIES')
      .argParser(parseProxies),
  ];
}

/** The heap that the code and the requests under way need, however small the site is. */
const BASE_HEAP_BYTES = 160 * 2 ** 20;
const FEWEST_LEASES = 5000;

/** Live records get half of the rest. The other half is for garbage, and for the batch that is being stored. */
export function leasesInHeap(heapBytes = getHeapStatistics().heap_size_limit): number {
  const leases = (heapBytes - BASE_HEAP_BYTES) / 2 / LEASE_WEIGHT;
  return Math.max(FEWEST_LEASES, Math.floor(leases / 1000) * 1000);
}

export const DEFAULT_HOST = '127.0.0.1';
export const DEFAULT_PORT = 8080;

export interface StorageOptions {
  readonly dataDir: string;
}

export interface ServeOptions extends StorageOptions, PolicySettings {
  readonly host: string;
  readonly port: number;
  readonly trustedProxies?: readonly Range[];
  readonly logLevel: LogLevel;
  readonly logFormat?: LogFormat;
  readonly json?: true;
}

export function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a port from 1 to 65535, or 0 for any free one.');
}

/** An empty host would listen on every address, and an empty folder would be the current one. */
export function parseText(text: string): string {
  if (text.trim() !== '') return text;
  throw new InvalidArgumentError('It is empty; give a value, or leave it out.');
}

function capOption(flags: string, field: string, cap: Setting<number>): Option {
  return settingOption(
    flags,
    `the longest ${field} that a job may ask for`,
    cap,
    formatDuration(cap.byDefault),
  );
}

export function dataDirOption({ XDG_DATA_HOME, HOME }: Environment): Option {
  const isChosen = XDG_DATA_HOME && isAbsolute(XDG_DATA_HOME);
  const data = isChosen ? XDG_DATA_HOME : join(HOME || homedir(), '.local', 'share');
  return new Option('--data-dir <dir>', 'the embedded database’s folder, unless DATABASE_URL is set')
    .env('LEASEHOLD_DATA_DIR')
    .argParser(parseText)
    .default(join(data, 'leasehold'));
}

export function addServeOptions(command: Command, env: Environment): Command {
  const options = [
    // The variable is not LEASEHOLD_PORT, because Kubernetes sets that for a Service named leasehold.
    new Option('--port <port>', 'the port to listen on; 0 takes a free one')
      .env('LEASEHOLD_LISTEN_PORT')
      .argParser(parsePort)
      .default(DEFAULT_PORT),
    new Option('--host <address>', 'the address to listen on; 0.0.0.0 for all')
      .env('LEASEHOLD_LISTEN_HOST')
      .argParser(parseText)
      .default(DEFAULT_HOST),
    dataDirOption(env),
    new Option('--open-calendar', 'show everyone who holds what (env: LEASEHOLD_OPEN_CALENDAR)'),
    new Option('--never-move', 'never move a pending lease to make room (env: LEASEHOLD_NEVER_MOVE)'),
    capOption('--max-notice <duration>', 'notice', MAX_NOTICE),
    capOption('--max-min-run <duration>', 'minRun', MAX_MIN_RUN),
    settingOption(
      '--keep-audit <duration>',
      'how long the audit and unmet demand are kept',
      KEEP_AUDIT,
      formatDuration(KEEP_AUDIT.byDefault),
    ),
    settingOption(
      '--fair-share-after <duration>',
      'how long a job runs before it gives way to a smaller share, or "off"',
      FAIR_SHARE_AFTER,
      '1h',
    ),
    settingOption(
      '--max-live-leases <count>',
      'the most that memory may hold, or "off"',
      { ...MAX_LIVE_LEASES, byDefault: leasesInHeap() },
      'what fits in half of the heap',
    ),
    ...rateOptions(),
    new Option('--log-level <level>', 'the least that is logged')
      .env('LEASEHOLD_LOG_LEVEL')
      .choices(LOG_LEVELS)
      .default('info'),
    new Option('--log-format <format>', 'by default, text on a terminal and json elsewhere')
      .env('LEASEHOLD_LOG_FORMAT')
      .choices(LOG_FORMATS),
  ];
  for (const option of options) command.addOption(option);
  return command;
}

/**
 * Returns the options of `serve`. It reads the switches' variables itself, because Commander would take any
 * value for yes, even "false".
 */
export function serveOptionsOf(command: Command, env: Environment): ServeOptions {
  const options = command.optsWithGlobals<ServeOptions>();
  const switches = switchesIn(env);
  return {
    ...options,
    openCalendar: options.openCalendar || switches.openCalendar,
    neverMove: options.neverMove || switches.neverMove,
  };
}
