// What both runtimes do alike to set up a site: read its settings from the environment, and build its app.

import type { Hono } from 'hono';
import manifest from '../../package.json' with { type: 'json' };
import { createApp } from '../api/app.ts';
import type { Services } from '../api/services.ts';
import { blazarApi } from '../blazar/server/app.ts';
import { type BlazarSettings, keystoneIdsBy, keystoneSettingsIn } from '../blazar/settings.ts';
import { parseFlavors } from '../blazar/translation/flavors.ts';
import { type AllowList, parseAllowList } from '../delivery/webhooks/addresses.ts';
import type { Logger } from '../ledger/logger.ts';
import { ParseError } from '../model/refusal.ts';
import { type Environment, readVariable } from './settings/environment.ts';
import { type SignInSettings, signInSettingsIn } from './settings/sign-in.ts';

const SAFE_TOKEN_LENGTH = 20;
export const MAKE_A_TOKEN = 'make one with "openssl rand -hex 32"';

/** What the API takes from the environment, in every runtime. */
export type SiteSettings = SignInSettings & BlazarSettings & Pick<Services, 'adminToken'>;

function adminTokenIn(env: Environment, logger: Logger): string | undefined {
  const token = readVariable(env, 'LEASEHOLD_ADMIN_TOKEN', String);
  if (token === undefined) return undefined;
  if (!/^[!-~]+$/.test(token)) {
    throw new ParseError(
      `LEASEHOLD_ADMIN_TOKEN must be ASCII with no spaces, to fit in a header; ${MAKE_A_TOKEN}`,
    );
  }
  if (token.length < SAFE_TOKEN_LENGTH)
    logger.warn(`LEASEHOLD_ADMIN_TOKEN is short enough to guess; ${MAKE_A_TOKEN}`);
  return token;
}

export function siteSettingsIn(env: Environment, logger: Logger): SiteSettings {
  return {
    ...signInSettingsIn(env),
    adminToken: adminTokenIn(env, logger),
    flavors: readVariable(env, 'LEASEHOLD_BLAZAR_FLAVORS', parseFlavors),
    keystone: keystoneSettingsIn(env),
  };
}

export function allowListIn(env: Environment): AllowList {
  return readVariable(env, 'LEASEHOLD_WEBHOOK_ALLOW', parseAllowList) ?? parseAllowList('');
}

/** Returns the HTTP app, with this package's version. */
export function siteApp({
  flavors,
  keystone,
  ...services
}: Omit<Services, 'version'> & BlazarSettings): Hono {
  const keystoneIdsOf = keystoneIdsBy(keystone?.projects);
  return createApp({ version: manifest.version, keystoneIdsOf, ...services }, [
    blazarApi({ flavors, keystone }),
  ]);
}
