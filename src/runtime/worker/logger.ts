import type { Logger } from '../../ledger/logger.ts';
import { jsonLine, type LogLevel, loggerInto } from '../logger.ts';

export function consoleLogger(least: LogLevel): Logger {
  return loggerInto((level, ...entry) => console[level](jsonLine(new Date(), level, ...entry)), least);
}
