import {
  appendedLogSchema,
  appendLogRequest,
  logPageSchema,
  logPieceReply,
  logQuery,
} from '../../model/wire/job-logs.ts';
import { logSourceOf } from '../../scheduler/commands/reports.ts';
import { readBody } from '../http/body.ts';
import { cursorAt, serialOf } from '../http/paging.ts';
import { keyIn, NOTHING, parentIn, type Route, read, replyWith } from '../http/route.ts';
import { readUrl } from '../http/url.ts';
import { visibleHolding } from './holdings.ts';

export const appendLogRoute: Route = {
  id: 'appendLog',
  at: 'POST /drivers/{name}/grants/{id}/logs',
  summary: "Add to a job's log",
  description:
    'What has been received already is left out, so sending it again is harmless. A grant takes output until ten minutes after it is over.',
  isForDrivers: true,
  body: appendLogRequest,
  example: { offset: 0, text: 'epoch 1: loss 0.93\n' },
  reply: appendedLogSchema,
  async handle(c, { callerIn }, { ledger }) {
    readUrl(c.req.url, NOTHING);
    const { value } = await readBody(c, appendLogRequest, false);
    const offset = await ledger.appendLog(
      (view) => logSourceOf(view, callerIn(view), parentIn(c), keyIn(c)),
      value,
    );
    return replyWith(c, { offset });
  },
};

export const readLogRoute = read({
  id: 'getJobLogs',
  at: 'GET /jobs/{id}/logs',
  summary: "Read a job's output",
  description:
    'Every copy and run, in the order received. To follow it, ask again with `resume` as the cursor.',
  query: logQuery,
  reply: logPageSchema,
  async look(reading) {
    const { id } = await visibleHolding(reading, 'jobs', 'job');
    const list = `logs/${id}`;
    const { cursor, tail, limit } = reading.query;
    const from =
      serialOf(list, cursor) ?? (tail === undefined ? 0 : await reading.ledger.findLogTail(id, tail));
    const { pieces, hasMore } = await reading.ledger.readLog(id, from, limit);
    const last = pieces.at(-1);
    const resume = cursorAt(list, last ? last.position + last.bytes : from);
    const droppedBytes = (pieces[0]?.position ?? from) - from;
    return { items: pieces.map(logPieceReply), next: hasMore ? resume : null, resume, droppedBytes };
  },
});
