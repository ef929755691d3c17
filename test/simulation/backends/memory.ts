import { Refusal } from '../../../src/model/refusal.ts';
import { decide } from '../../../src/scheduler/engine.ts';
import { Site } from '../../support/site.ts';
import type { Backend } from './backend.ts';

/** The scheduler alone. Commands may meet overdue work here, as they do behind a long backlog. */
export function memoryBackend(seed: number): Backend {
  const site = new Site([], { seed, fairShareAfterSeconds: 15 });
  return {
    setClock(now) {
      site.now = now;
    },
    async send({ command, caller, args }, fault) {
      if (fault === 'before') {
        const draft = site.draft();
        decide(draft, () => command(draft, caller, ...(args as never[])));
        draft.rollBack();
      } else site.call(command, caller, ...(args as never[]));
      if (fault) throw new Refusal('unavailable', 'The commit failed');
    },
    tick: async () => site.tick(),
    restart: async () => site.restart(),
    changesAfter: async (seq) => site.log.slice(seq),
    view: async () => site,
  };
}
