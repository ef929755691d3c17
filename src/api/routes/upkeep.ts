import type { Context } from 'hono';
import { z } from 'zod';
import { type CheckReply, checkSchema } from '../../model/wire/site.ts';
import { requireAdmin } from '../../scheduler/access/rights.ts';
import type { Credential } from '../auth.ts';
import { NOTHING, type RouteGroup, replyWith } from '../http/route.ts';
import { readUrl } from '../http/url.ts';
import type { Services, Upkeep } from '../services.ts';

const BACKUP_HEADERS = {
  'content-type': 'application/gzip',
  'content-disposition': 'attachment; filename="leasehold.jsonl.gz"',
  'cache-control': 'no-store',
};

async function upkeepFor(
  c: Context,
  { callerIn }: Credential,
  { ledger, upkeep }: Services,
  command: keyof Upkeep,
): Promise<Upkeep> {
  readUrl(c.req.url, NOTHING);
  requireAdmin(await ledger.read(callerIn), `run "leasehold ${command}"`);
  return upkeep;
}

export const upkeepRoutes: RouteGroup = {
  name: 'Upkeep',
  description: 'For administrators: what `leasehold backup` and `leasehold check` ask of a server.',
  routes: [
    {
      id: 'getBackup',
      at: 'GET /backup',
      summary: 'Download a backup',
      description:
        'One snapshot of the whole site, with its secrets, for `leasehold restore`. A process makes one at a time.',
      reply: z.string(),
      mediaType: BACKUP_HEADERS['content-type'],
      async handle(c, credential, services) {
        const upkeep = await upkeepFor(c, credential, services, 'backup');
        if (c.req.method === 'HEAD') return c.body(null, 200, BACKUP_HEADERS);
        const bytes = await upkeep.backup();
        services.logger.info('A backup is being downloaded', { actor: credential.hint.actor });
        return c.body(bytes, 200, BACKUP_HEADERS);
      },
    },
    {
      id: 'getCheck',
      at: 'GET /check',
      summary: 'Audit the tables',
      description: 'On the embedded database, other requests wait for it.',
      reply: checkSchema,
      async handle(c, credential, services) {
        const findings = await (await upkeepFor(c, credential, services, 'check')).check();
        return replyWith(c, { ok: findings.length === 0, findings } satisfies CheckReply);
      },
    },
  ],
};
