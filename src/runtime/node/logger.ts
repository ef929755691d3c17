import { harmless } from '../../cli/output/text.ts';
import type { LogFields, Logger } from '../../ledger/logger.ts';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;
export const LOG_FORMATS = ['json', 'text'] as const;

export type LogLevel = (typeof LOG_LEVELS)[number];
export type LogFormat = (typeof LOG_FORMATS)[number];

type Formatter = (time: Date, level: LogLevel, message: string, fields: LogFields) => string;

/** An error's message and stack are not enumerable, so JSON would show it as `{}`. */
function plain(value: unknown): unknown {
  return value instanceof Error ? (value.stack ?? value.message) : value;
}

function jsonLine(time: Date, level: LogLevel, message: string, fields: LogFields): string {
  const entry: Record<string, unknown> = { time: time.toISOString(), level, message };
  for (const key in fields) entry[key] ??= plain(fields[key]);
  return JSON.stringify(entry);
}

function textField([key, value]: [string, unknown]): string {
  const isBare = typeof value === 'string' && /^[^\s"]+$/.test(value);
  return ` ${key}=${isBare ? value : JSON.stringify(plain(value))}`;
}

function textLine(time: Date, level: LogLevel, message: string, fields: LogFields): string {
  const details = Object.entries(fields).filter(([, value]) => value !== undefined);
  const clock = time.toTimeString().slice(0, 8);
  return harmless(`${clock} ${level.padEnd(5)} ${message}${details.map(textField).join('')}`);
}

const FORMATTERS: Record<LogFormat, Formatter> = { json: jsonLine, text: textLine };

/** Writes one line for each entry at `least` or above. */
export function createLogger(least: LogLevel, format: LogFormat, write: (line: string) => void): Logger {
  const at = (level: LogLevel): Logger[LogLevel] =>
    LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(least)
      ? () => {}
      : (message, fields = {}) => write(FORMATTERS[format](new Date(), level, message, fields));
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}
