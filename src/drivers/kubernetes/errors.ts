import { ApiException } from '@kubernetes/client-node';
import { messageOf } from '../loop/backend.ts';

export function hasStatus(error: unknown, ...codes: readonly number[]): boolean {
  return error instanceof ApiException && codes.includes(error.code);
}

/** For `catch`: these answers are expected, and give undefined. */
export function ignoring(...codes: readonly number[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasStatus(error, ...codes)) throw error;
  };
}

/** The API server's own sentence, where the library's message is a dump of the whole response. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof ApiException)) return messageOf(error);
  try {
    const status = typeof error.body === 'string' ? JSON.parse(error.body) : error.body;
    return status.message ?? `HTTP ${error.code}`;
  } catch {
    return `HTTP ${error.code}`;
  }
}
