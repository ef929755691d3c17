// The Node server's log, as JSON lines or as text for a person.

import {
  filteredLogger,
  jsonLine,
  type LogFields,
  type Logger,
  type LogLevel,
  serializable,
} from '../../ledger/logger.ts';
import { escapeControls } from '../../terminal/text.ts';

export const LOG_FORMATS = ['json', 'text'] as const;

export type LogFormat = (typeof LOG_FORMATS)[number];

type Formatter = (time: Date, level: LogLevel, message: string, fields: LogFields) => string;

function textField([key, value]: [string, unknown]): string {
  const isBare = typeof value === 'string' && /^[^\s"]+$/.test(value);
  return ` ${key}=${isBare ? value : JSON.stringify(serializable(value))}`;
}

function textLine(time: Date, level: LogLevel, message: string, fields: LogFields): string {
  const details = Object.entries(fields).filter(([, value]) => value !== undefined);
  const clock = time.toTimeString().slice(0, 8);
  return escapeControls(`${clock} ${level.padEnd(5)} ${message}${details.map(textField).join('')}`);
}

const FORMATTERS: Record<LogFormat, Formatter> = { json: jsonLine, text: textLine };

/**
 * Collects the lines of one pass of the event loop into one write, because a write costs as much for one line
 * as for many.
 */
export function batchedWriter(write: (lines: string) => void): (line: string) => void {
  const lines: string[] = [];
  const flush = (): void => {
    if (lines.length > 0) write(lines.splice(0).join('\n'));
  };
  process.once('exit', flush);
  return (line) => {
    if (lines.push(line) === 1) setImmediate(flush);
  };
}

/** Returns a logger that writes one line for each entry at `minLevel` or above. */
export function createLogger(minLevel: LogLevel, format: LogFormat, write: (line: string) => void): Logger {
  return filteredLogger((...entry) => write(FORMATTERS[format](new Date(), ...entry)), minLevel);
}
