import { z } from 'zod';
import { NOTICE_KINDS } from '../notice.ts';
import * as field from './fields.ts';
import { accountName } from './names.ts';
import { pageFields } from './paging.ts';

export const noticeQuery = z.strictObject({
  project: accountName
    .optional()
    .describe('In place of your own: the notices of what this project holds in no person’s name.'),
  timeZone: field.timeZone
    .optional()
    .describe('The zone of the times in the text. Default: your own `timeZone`, or else UTC.'),
  ...pageFields,
});

export const noticeSchema = z
  .object({
    seq: z.int().describe('The event that it tells of. One event may have several notices.'),
    time: field.instantReply,
    kind: z.enum(NOTICE_KINDS),
    actor: z.string(),
    reason: z.string().nullable().describe('Why, if the actor said.'),
    about: z.object({ kind: z.enum(['leases', 'jobs', 'waitlist']), id: z.string() }),
    subject: z.string().describe('The subject of its mail.'),
    text: z.string().describe('Plain text, with a line for each fact.'),
    path: z.string().describe('Where the page shows it: the part of the address after `#/`.'),
  })
  .meta({ id: 'Notice' });

export type NoticeQuery = z.input<typeof noticeQuery>;
export type NoticeReply = z.infer<typeof noticeSchema>;
