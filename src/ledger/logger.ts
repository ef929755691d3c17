// Structured logging, as both runtimes share it.

export type LogFields = Readonly<Record<string, unknown>>;

/** The runtime decides where entries go. Callers must keep secrets out of them. */
export interface Logger {
  debug(message: string, fields?: LogFields): void;
  info(message: string, fields?: LogFields): void;
  warn(message: string, fields?: LogFields): void;
  error(message: string, fields?: LogFields): void;
}

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;

export type LogLevel = (typeof LOG_LEVELS)[number];

type Sink = (level: LogLevel, message: string, fields: LogFields) => void;

/** An error's message and stack are not enumerable, so JSON would show it as `{}`. */
export function serializable(value: unknown): unknown {
  return value instanceof Error ? (value.stack ?? value.message) : value;
}

export function jsonLine(time: Date, level: LogLevel, message: string, fields: LogFields): string {
  const entry: Record<string, unknown> = { time: time.toISOString(), level, message };
  for (const key in fields) entry[key] ??= serializable(fields[key]);
  return JSON.stringify(entry);
}

/** Returns a logger that passes on each entry at `minLevel` or above. */
export function filteredLogger(sink: Sink, minLevel: LogLevel): Logger {
  const at = (level: LogLevel): Logger[LogLevel] =>
    LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(minLevel)
      ? () => {}
      : (message, fields = {}) => sink(level, message, fields);
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}

export function consoleLogger(minLevel: LogLevel): Logger {
  return filteredLogger((level, ...entry) => console[level](jsonLine(new Date(), level, ...entry)), minLevel);
}
