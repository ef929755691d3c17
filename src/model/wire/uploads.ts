import { z } from 'zod';
import { BOUNDS } from '../bounds.ts';
import { formatInstant } from '../time/instants.ts';
import * as field from './fields.ts';

/** One piece of a folder that a job carries. The pieces, joined in order, are a gzipped tar file. */
export interface Upload {
  readonly id: string;
  /** Who sent it. Nobody else can name it in a job. */
  readonly owner: string;
  readonly bytes: number;
  /** When it was last sent. */
  readonly time: number;
}

export function decodedLength(base64: string): number {
  return (base64.length / 4) * 3 - (base64.endsWith('==') ? 2 : base64.endsWith('=') ? 1 : 0);
}

export const uploadRequest = z.strictObject({
  data: z
    .string()
    .min(1)
    .refine(
      (text) => text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text),
      'write the bytes in base64',
    )
    .refine(
      (text) => decodedLength(text) <= BOUNDS.uploadBytes,
      `it may have at most ${BOUNDS.uploadBytes} bytes (uploadBytes); send it in pieces`,
    )
    .describe('The bytes, in base64.'),
});

export const uploadSchema = z
  .object({
    id: z.string(),
    bytes: z.int(),
    expiresAt: field.instantReply.describe('A new job can name it until then.'),
  })
  .meta({ id: 'Upload' });

export const uploadDataSchema = z.object({ data: z.string().describe('The bytes, in base64.') });

export type UploadRequest = z.input<typeof uploadRequest>;
export type UploadReply = z.infer<typeof uploadSchema>;
export type UploadDataReply = z.infer<typeof uploadDataSchema>;

export function expiryOf({ time }: Upload): number {
  return time + BOUNDS.uploadAgeSeconds;
}

export function uploadReply(upload: Upload): UploadReply {
  return { id: upload.id, bytes: upload.bytes, expiresAt: formatInstant(expiryOf(upload)) };
}
