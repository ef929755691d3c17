import type { z } from 'zod';
import { runInSlices } from '../../ledger/sliced-search.ts';
import type { Caller } from '../../model/people.ts';
import type { ResumableSearch } from '../../scheduler/queries/advice/resumable-search.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { readBody } from './body.ts';
import { type Description, keyIn, NOTHING, type Route, replyWith } from './route.ts';
import { readUrl } from './url.ts';
import { write } from './write.ts';

interface QuestionSpec<Body, Reply> extends Description<Reply> {
  readonly body: z.ZodType<Body>;
  readonly search: (view: View, caller: Caller, body: Body, key: string) => ResumableSearch<NoInfer<Reply>>;
}

/** A POST that only looks. It takes the lock for one thing alone: to keep its reply under an `Idempotency-Key`. */
export function question<Body, Reply extends object>(spec: QuestionSpec<Body, Reply>): Route {
  const remembered = write<Body, Reply, Reply, Reply>({
    ...spec,
    decide: ({ found }) => found as Reply,
    present: (reply) => reply,
  });
  return {
    ...spec,
    async handle(c, credential, services) {
      if (c.req.header('idempotency-key') !== undefined) return remembered.handle(c, credential, services);
      readUrl(c.req.url, NOTHING);
      const { value } = await readBody(c, spec.body, false);
      const begin = (view: View): ResumableSearch<Reply> =>
        spec.search(view, credential.callerIn(view), value, keyIn(c));
      return replyWith(c, await runInSlices(services.ledger, c.req.raw.signal, begin));
    },
  };
}
