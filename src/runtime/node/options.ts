import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { usageFailure } from '../../cli/failure.ts';
import type { Environment } from '../../cli/terminal.ts';
import { DEFAULT_POLICY } from '../../model/bounds.ts';
import { formatDuration, parseDuration } from '../../model/durations.ts';
import { LOG_FORMATS, LOG_LEVELS, type LogFormat, type LogLevel } from './logger.ts';
import { type RateOptions, rateOptions } from './rate-options.ts';

export const DEFAULT_HOST = '127.0.0.1';
export const DEFAULT_PORT = 8080;
const MAX_CAP_SECONDS = 30 * 86_400;

export interface StorageOptions {
  readonly dataDir: string;
}

export interface ServeOptions extends StorageOptions, RateOptions {
  readonly host: string;
  readonly port: number;
  readonly openCalendar: boolean;
  readonly neverMove: boolean;
  /** In seconds, as is `maxMinRun`. */
  readonly maxNotice: number;
  readonly maxMinRun: number;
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

function parseCap(text: string): number {
  try {
    const seconds = parseDuration(text);
    if (seconds > MAX_CAP_SECONDS) throw new Error(`Give at most ${formatDuration(MAX_CAP_SECONDS)}`);
    return seconds;
  } catch (error) {
    throw new InvalidArgumentError(`${(error as Error).message}.`);
  }
}

function capOption(flags: string, field: string, variable: string, seconds: number): Option {
  return new Option(flags, `the longest ${field} that a job may ask for`)
    .env(variable)
    .argParser(parseCap)
    .default(seconds, formatDuration(seconds));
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
  const { maxNoticeSeconds, maxMinRunSeconds } = DEFAULT_POLICY;
  const options = [
    // Not LEASEHOLD_PORT, which Kubernetes sets for a Service named leasehold.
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
    capOption('--max-notice <duration>', 'notice', 'LEASEHOLD_MAX_NOTICE', maxNoticeSeconds),
    capOption('--max-min-run <duration>', 'minRun', 'LEASEHOLD_MAX_MIN_RUN', maxMinRunSeconds),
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

/** Commander would take any value of a switch's variable for yes, even "false". */
function switchIn(env: Environment, variable: string): boolean {
  const value = env[variable]?.trim().toLowerCase() ?? '';
  if (['true', '1', 'yes', 'on'].includes(value)) return true;
  if (['false', '0', 'no', 'off', ''].includes(value)) return false;
  throw usageFailure(`${variable} is ${JSON.stringify(value)}; set it to true or false`);
}

export function serveOptionsOf(command: Command, env: Environment): ServeOptions {
  const options = command.optsWithGlobals<ServeOptions>();
  return {
    ...options,
    openCalendar: options.openCalendar || switchIn(env, 'LEASEHOLD_OPEN_CALENDAR'),
    neverMove: options.neverMove || switchIn(env, 'LEASEHOLD_NEVER_MOVE'),
  };
}
