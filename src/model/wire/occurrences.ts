import { z } from 'zod';
import { formatInstant } from '../instants.ts';
import type { Occurrence } from '../series.ts';
import { instantReply } from './fields.ts';

export const occurrenceSchema = z
  .object({ start: instantReply, end: instantReply })
  .meta({ id: 'Occurrence' });

export type OccurrenceReply = z.infer<typeof occurrenceSchema>;

export function occurrenceReply({ start, end }: Occurrence): OccurrenceReply {
  return { start: formatInstant(start), end: formatInstant(end) };
}
