import { runInSlices } from '../../ledger/sliced-search.ts';
import { instantOrNull } from '../../model/wire/fields.ts';
import { latestEndSchema } from '../../model/wire/forecasts.ts';
import { imaginedEdit } from '../../scheduler/commands/leases/edit.ts';
import { latestEndOf } from '../../scheduler/queries/advice/latest-end.ts';
import { keyIn, NOTHING, type Route, replyWith } from '../http/route.ts';
import { readUrl } from '../http/url.ts';

export const latestEndRoute: Route = {
  id: 'getLatestEnd',
  at: 'GET /leases/{id}/latest-end',
  summary: 'Ask how far a lease could be extended',
  description: "For whoever may change the lease, while it is unfinished. It respects the project's limits.",
  reply: latestEndSchema,
  async handle(c, { callerIn }, { ledger }) {
    readUrl(c.req.url, NOTHING);
    const end = await runInSlices(ledger, c.req.raw.signal, (view) =>
      latestEndOf(view, imaginedEdit(view, callerIn(view), keyIn(c), {})),
    );
    return replyWith(c, { latestEnd: instantOrNull(end === Infinity ? null : end) });
  },
};
