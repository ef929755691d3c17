import { z } from 'zod';
import { BOUNDS } from '../bounds.ts';
import { type LogPiece, utf8Length } from '../job-log.ts';
import { formatInstant } from '../time/instants.ts';
import * as field from './fields.ts';
import { pageFields, wholeNumber } from './paging.ts';

export const appendLogRequest = z.strictObject({
  offset: z
    .int()
    .min(0)
    .max(2 ** 50)
    .describe("Where `text` begins among the UTF-8 bytes of all this grant's text."),
  text: z
    .string()
    .refine(
      (text) => utf8Length(text) <= BOUNDS.logPieceBytes,
      `it may have at most ${BOUNDS.logPieceBytes} bytes (logPieceBytes); send it in pieces`,
    ),
});

export const logQuery = z.strictObject({
  tail: wholeNumber
    .optional()
    .describe('Without a cursor: begin at the piece in which the last so many bytes do.'),
  ...pageFields,
});

export const appendedLogSchema = z.object({
  offset: z.int().describe("How far this grant's output has been received."),
});

const logPieceSchema = z
  .object({
    provider: z.string(),
    copy: z.int(),
    run: z.int().describe('Counted from 1. A job runs again after each reclaim.'),
    time: field.instantReply.describe('When it was received.'),
    text: z.string().describe('It may begin and end in the middle of a line.'),
  })
  .meta({ id: 'LogPiece' });

export const logPageSchema = z.object({
  items: z.array(logPieceSchema),
  next: z.string().nullable().describe('The cursor of the next page, or null at the end.'),
  resume: z.string().describe('The cursor for whatever follows this page, now or later.'),
  droppedBytes: z.int().describe('How much output is no longer kept, just before this page.'),
});

export type LogQuery = z.input<typeof logQuery>;
export type AppendLogRequest = z.input<typeof appendLogRequest>;
export type AppendedLogReply = z.infer<typeof appendedLogSchema>;
export type LogPieceReply = z.infer<typeof logPieceSchema>;
export type LogPageReply = z.infer<typeof logPageSchema>;

export function logPieceReply({ provider, copy, run, time, text }: LogPiece): LogPieceReply {
  return { provider, copy, run, time: formatInstant(time), text };
}
