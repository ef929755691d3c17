import { decodeText } from '../../importers/decode.ts';
import { readCsvJobs } from './csv-jobs.ts';
import { readCsvLeases } from './csv-leases.ts';
import { hasNumberedFields } from './fields.ts';
import { readLwf } from './lwf.ts';
import { readSwf, type SwfUnit } from './swf.ts';
import type { Trace, TraceJob, TraceLease } from './trace.ts';

/** Reads SWF or a table, as the content says: all of it, or else it throws an ImportError. */
export function readJobs(bytes: Uint8Array, timeZone: string, swfUnit: SwfUnit): Trace<TraceJob> {
  const { text } = decodeText(bytes);
  return hasNumberedFields(text) ? readSwf(text, swfUnit) : readCsvJobs(text, timeZone);
}

/** The same for LWF or a table. */
export function readLeases(bytes: Uint8Array, timeZone: string): Trace<TraceLease> {
  const { text } = decodeText(bytes);
  return hasNumberedFields(text) ? readLwf(text) : readCsvLeases(text, timeZone);
}
