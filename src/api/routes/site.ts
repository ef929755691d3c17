import type { Context } from 'hono';
import { z } from 'zod';
import { longestBudgetSeconds } from '../../model/limit.ts';
import { settingOf } from '../../model/settings.ts';
import { siteLimitsReply, siteLimitsRequest, siteLimitsSchema } from '../../model/wire/limits.ts';
import { meSchema } from '../../model/wire/people.ts';
import { boundsReply, boundsSchema, type CheckReply, checkSchema } from '../../model/wire/site.ts';
import { requireAdmin } from '../../scheduler/access/rights.ts';
import { putSiteLimits } from '../../scheduler/commands/settings.ts';
import type { Credential } from '../auth.ts';
import { readUrl } from '../http/request.ts';
import { NO_FIELDS, type RouteGroup, read, replyWith } from '../http/route.ts';
import { write } from '../http/write.ts';
import type { AdminTasks, Services } from '../services.ts';

const onLimits = {
  target: 'settings',
  key: 'limits',
  reply: siteLimitsSchema,
  present: siteLimitsReply,
} as const;

export const siteRoutes: RouteGroup = {
  name: 'Site',
  description: 'Who you are here, and what the site allows.',
  routes: [
    read({
      id: 'getMe',
      isForDrivers: true,
      at: 'GET /me',
      summary: 'Who am I?',
      reply: meSchema,
      look: ({ caller: { actor, user, admin, projects, driver } }) => ({
        actor,
        user,
        admin,
        projects,
        driver,
      }),
    }),
    read({
      id: 'getBounds',
      isForDrivers: true,
      at: 'GET /bounds',
      summary: 'Read every maximum',
      description: 'A request that goes past one is refused with its name.',
      reply: boundsSchema,
      look: ({ view }) => boundsReply(view.policy),
    }),
    read({
      id: 'getSiteLimits',
      at: 'GET /site/limits',
      summary: 'Read the limits that bind every project',
      reply: siteLimitsSchema,
      look: ({ view }) => siteLimitsReply(settingOf(view.state.records.settings, 'limits')),
    }),
    write({
      ...onLimits,
      id: 'putSiteLimits',
      at: 'PUT /site/limits',
      summary: 'Set the limits that bind every project',
      description: 'For an administrator. Each project is counted apart, and its own limits bind it too.',
      body: siteLimitsRequest,
      example: { limits: [{ maxDuration: '14d' }] },
      recallUsage({ limits }) {
        const seconds = longestBudgetSeconds(limits);
        return seconds > 0 ? { project: null, seconds } : undefined;
      },
      decide: ({ draft, caller, body }) => putSiteLimits(draft, caller, body.limits),
    }),
    write({
      ...onLimits,
      id: 'deleteSiteLimits',
      at: 'DELETE /site/limits',
      summary: 'Remove the limits that bind every project',
      description: 'For an administrator.',
      decide: ({ draft, caller }) => putSiteLimits(draft, caller, []),
    }),
  ],
};

const BACKUP_HEADERS = {
  'content-type': 'application/gzip',
  'content-disposition': 'attachment; filename="leasehold.jsonl.gz"',
  'cache-control': 'no-store',
};

async function adminTasksFor(
  c: Context,
  { callerIn }: Credential,
  { ledger, adminTasks }: Services,
  command: keyof AdminTasks,
): Promise<AdminTasks> {
  readUrl(c.req.url, NO_FIELDS);
  requireAdmin(await ledger.read(callerIn), `run "leasehold ${command}"`);
  return adminTasks;
}

export const adminRoutes: RouteGroup = {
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
        const adminTasks = await adminTasksFor(c, credential, services, 'backup');
        if (c.req.method === 'HEAD') return c.body(null, 200, BACKUP_HEADERS);
        const bytes = await adminTasks.backup();
        services.logger.info('A backup is being downloaded', { actor: credential.cachedCaller.actor });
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
        const findings = await (await adminTasksFor(c, credential, services, 'check')).check();
        return replyWith(c, { ok: findings.length === 0, findings } satisfies CheckReply);
      },
    },
  ],
};
