import type { z } from 'zod';
import type { Caller } from '../../model/people.ts';
import { previewReply, previewRequest, previewSchema } from '../../model/wire/preview.ts';
import { deleteUser, patchUser } from '../../scheduler/commands/people/users.ts';
import { preview } from '../../scheduler/commands/preview.ts';
import { deleteProvider, patchProvider, putProviders } from '../../scheduler/commands/providers/commands.ts';
import { createMaintenance, deleteMaintenance } from '../../scheduler/commands/providers/maintenance.ts';
import type { Draft } from '../../scheduler/state/draft.ts';
import type { RouteGroup } from '../http/route.ts';
import { question } from '../http/write.ts';

/** Runs the command that the named route runs. */
function runOperation(draft: Draft, caller: Caller, change: z.output<typeof previewRequest>): unknown {
  switch (change.operation) {
    case 'putProviders':
      return putProviders(draft, caller, change.body.items);
    case 'updateProvider':
      return patchProvider(draft, caller, change.name, change.body);
    case 'deleteProvider':
      return deleteProvider(draft, caller, change.name);
    case 'createMaintenance':
      return createMaintenance(draft, caller, { ...change.body, dryRun: false });
    case 'deleteMaintenance':
      return deleteMaintenance(draft, caller, change.id);
    case 'updateUser':
      return patchUser(draft, caller, change.name, change.body);
    case 'deleteUser':
      return deleteUser(draft, caller, change.name);
  }
}

export const previewRoutes: RouteGroup = {
  name: 'Previews',
  description: 'Who a change to providers, maintenance or people would affect. For administrators.',
  routes: [
    question({
      id: 'preview',
      at: 'POST /preview',
      summary: 'See who a change would affect',
      description:
        'It makes the change and takes it back, so it is refused as the change would be. `operation` is the id of the route that makes the change.',
      body: previewRequest,
      example: {
        operation: 'createMaintenance',
        body: { where: 'model=H100', start: 'now', duration: '2h' },
      },
      reply: previewSchema,
      *search(_view, caller, change) {
        const view = yield;
        return previewReply(preview(view, caller, (draft) => runOperation(draft, caller, change)));
      },
    }),
  ],
};
