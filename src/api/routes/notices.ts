import { wordHappening } from '../../delivery/notices/happenings.ts';
import { partOf, type Reader, readerOf, type Told, toldTo } from '../../delivery/notices/readers.ts';
import { wordStatus } from '../../delivery/notices/statuses.ts';
import { type TimeFormat, timeIn, type Wording } from '../../delivery/notices/text.ts';
import { addresseeOf, isStatusKind } from '../../model/notice.ts';
import type { Caller } from '../../model/people.ts';
import { formatInstant } from '../../model/time/instants.ts';
import { type NoticeReply, noticeQuery, noticeSchema } from '../../model/wire/notices.ts';
import { pageSchema } from '../../model/wire/paging.ts';
import { canSee, notFound, projectFor } from '../../scheduler/access/rights.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { ledgerPage, serialOf } from '../http/paging.ts';
import { type RouteGroup, read } from '../http/route.ts';

/** A token that is no person's reads its project's notices. */
function readerFor(view: View, caller: Caller, named: string | undefined): Reader {
  if (named !== undefined && !canSee(caller, { project: named })) throw notFound('project', named);
  const project = named ?? (caller.user === null ? projectFor(view, caller, undefined) : undefined);
  const reader = readerOf(view, project === undefined ? caller.actor : addresseeOf({ user: null, project }));
  if (!reader) throw notFound(project === undefined ? 'user' : 'project', project ?? caller.actor);
  return reader;
}

function wordingOf(reader: Reader, told: Told, at: TimeFormat): Wording | undefined {
  const { kind, change } = told;
  if (!isStatusKind(kind)) return wordHappening(reader, told, at);
  const part = change.kind === 'leases' ? partOf(reader, change.record) : undefined;
  return part && wordStatus(kind, { part, latestEnd: null }, at);
}

function noticeReplies(reader: Reader, told: Told, at: TimeFormat): NoticeReply[] {
  const wording = wordingOf(reader, told, at);
  if (!wording) return [];
  const { subject, facts, path } = wording;
  const { seq, time, actor, reason, kind, record } = told.change;
  const about = { kind, id: record.id };
  return [
    {
      seq,
      time: formatInstant(time),
      kind: told.kind,
      actor,
      reason,
      about,
      subject,
      text: facts.join('\n'),
      path,
    },
  ];
}

export const noticeRoutes: RouteGroup = {
  name: 'Notices',
  description: 'What Leasehold has to tell you. A site with mail sends the same notices to your address.',
  routes: [
    read({
      id: 'listNotices',
      at: 'GET /notices',
      summary: 'List your notices',
      description: 'Latest first, for as long as their events are kept.',
      query: noticeQuery,
      reply: pageSchema(noticeSchema),
      async look({ view, caller, ledger, query: { project, timeZone, limit, cursor } }) {
        const reader = readerFor(view, caller, project);
        const zone = timeZone ?? readerOf(view, caller.actor)?.timeZone ?? 'UTC';
        const after = serialOf('notices', cursor);
        const page = await ledger.notices({ to: reader.to, order: 'newest', after, limit });
        const items = toldTo(reader, page.items).flatMap((told) =>
          noticeReplies(reader, told, (time) => timeIn(zone, time)),
        );
        return ledgerPage('notices', { ...page, items }, (reply) => reply);
      },
    }),
  ],
};
