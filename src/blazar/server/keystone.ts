import { decodeJwt } from 'jose';
import { z } from 'zod';
import type { Credential, Recogniser } from '../../api/auth.ts';
import { hashSecret } from '../../api/secrets.ts';
import type { Services } from '../../api/services.ts';
import { externalCredential } from '../../api/sign-in/external-tokens.ts';
import type { Logger } from '../../ledger/logger.ts';
import type { Role } from '../../model/people.ts';
import { Refusal } from '../../model/refusal.ts';
import type { ExternalIdentity } from '../../scheduler/commands/people/external-identities.ts';
import { type KeystoneSettings, projectOf } from '../settings.ts';
import { ACCESS_RULES_SUPPORT, type AccessRules, accessRules } from './access-rules.ts';
import { type BlazarRoute, read } from './route.ts';

const REPLY_WITHIN_MILLISECONDS = 5000;

const seconds = z.iso.datetime({ offset: true }).transform((text) => Math.floor(Date.parse(text) / 1000));

const validationReply = z.object({
  token: z.object({
    issued_at: seconds,
    expires_at: seconds,
    user: z.object({
      id: z.string().min(1),
      name: z.string(),
      domain: z.object({ id: z.string(), name: z.string() }),
    }),
    project: z.object({ id: z.string() }).optional(),
    roles: z.array(z.object({ name: z.string() })).default([]),
    application_credential: z.object({ access_rules: accessRules.nullish() }).optional(),
  }),
});

export type KeystoneToken = z.output<typeof validationReply>['token'];

/**
 * Returns null if Keystone does not know the token. A token may validate itself, so Leasehold needs no
 * account there.
 */
async function askKeystone(url: string, secret: string): Promise<KeystoneToken | null> {
  const response = await fetch(`${url}/auth/tokens?nocatalog`, {
    headers: {
      accept: 'application/json',
      'x-auth-token': secret,
      'x-subject-token': secret,
      ...ACCESS_RULES_SUPPORT,
    },
    // A redirect would hand the token to another host.
    redirect: 'manual',
    signal: AbortSignal.timeout(REPLY_WITHIN_MILLISECONDS),
  });
  if (response.ok) return validationReply.parse(await response.json()).token;
  await response.body?.cancel();
  if (response.status === 401 || response.status === 404) return null;
  throw new Error(`It answered ${response.status}`);
}

async function validateToken(url: string, secret: string, logger: Logger): Promise<KeystoneToken> {
  const token = await askKeystone(url, secret).catch((error: Error) => {
    logger.warn('Keystone did not validate a token', { url, error: String(error.cause ?? error) });
    throw new Refusal(
      'unavailable',
      'Keystone does not answer, so this token cannot be checked; retry, or use a Leasehold token',
    );
  });
  if (token) return token;
  throw new Refusal('unauthenticated', 'Keystone does not know this token, or it has expired; get a new one');
}

/** Blazar lets a member change every lease of the project, which here is what a lead does. */
function roleOf(names: readonly string[]): Role {
  if (names.some((name) => ['admin', 'manager', 'member', '_member_'].includes(name))) return 'lead';
  if (names.includes('reader')) return 'reader';
  throw new Refusal(
    'forbidden',
    'This Keystone token has neither the role member nor reader; ask for one in its project',
  );
}

/** Returns the person who holds a token that Keystone has validated. */
function identityOf(settings: KeystoneSettings, token: KeystoneToken): ExternalIdentity {
  const { user, project: scope } = token;
  if (!scope)
    throw new Refusal(
      'forbidden',
      'This Keystone token is not scoped to a project; set OS_PROJECT_NAME and get a new one',
    );
  const project = projectOf(settings.projects, scope.id);
  if (project === undefined) {
    throw new Refusal(
      'forbidden',
      `The Keystone project ${JSON.stringify(scope.id)} has no project here; ask an administrator to add it to LEASEHOLD_KEYSTONE_PROJECTS`,
    );
  }
  const roles = token.roles.map(({ name }) => name.toLowerCase());
  return {
    // The issuer is not Keystone's address, because that may change while its users stay.
    issuer: 'keystone',
    subject: user.id,
    name: user.domain.id === 'default' ? user.name : `${user.name}@${user.domain.name}`,
    email: null,
    projects: { [project]: roleOf(roles) },
    admin: scope.id === settings.adminProjectId && roles.includes('admin'),
    issuedAt: token.issued_at,
    trustedUntil: token.expires_at,
  };
}

/** A token that Keystone has revoked may still work for this long. */
const CACHE_SECONDS = 60;
const MOST_CACHED = 10_000;
const FERNET = /^gAAAAA[\w-]{90,2000}(=|%3D){0,2}$/;

interface Cached {
  readonly until: number;
  readonly token: Promise<KeystoneToken>;
}

/**
 * Whether a secret has one of Keystone's two formats. Nothing else is sent there, so Keystone never sees a
 * secret meant for another service.
 */
function isKeystones(secret: string): boolean {
  if (FERNET.test(secret)) return true;
  try {
    return 'openstack_methods' in decodeJwt(secret);
  } catch {
    return false;
  }
}

export interface KeystoneCredential extends Credential {
  /** The only calls that the token may make, if it is limited. */
  readonly accessRules?: AccessRules | null | undefined;
}

/** Recognises Keystone's tokens. Requests that bring the same token share one validation. */
export function keystoneRecogniser(
  settings: KeystoneSettings,
  { ledger, logger }: Pick<Services, 'ledger' | 'logger'>,
): Recogniser {
  /**
   * Validations by the token's hash, oldest first. Failures are not kept, so that bad tokens cannot push out
   * good ones.
   */
  const cache = new Map<string, Cached>();

  function validated(secret: string, now: number): Promise<KeystoneToken> {
    for (const [hash, { until }] of cache) {
      if (until > now && cache.size < MOST_CACHED) break;
      cache.delete(hash);
    }
    const hash = hashSecret(secret);
    const cached = cache.get(hash);
    if (cached) return cached.token;
    const token = validateToken(settings.url, secret, logger);
    cache.set(hash, { until: now + CACHE_SECONDS, token });
    token.catch(() => cache.delete(hash));
    return token;
  }

  async function credentialOf(secret: string): Promise<KeystoneCredential> {
    const token = await validated(secret, await ledger.read(({ now }) => now));
    const credential = await externalCredential(ledger, {
      secret,
      expiresAt: token.expires_at,
      identity: identityOf(settings, token),
    });
    return { ...credential, accessRules: token.application_credential?.access_rules };
  }

  return (secret) => (isKeystones(secret) ? credentialOf(secret) : undefined);
}

/** Blazar has no such route. The import reads it, so that it names projects as sign-in does. */
export function projectMapRoute(settings: KeystoneSettings | undefined): BlazarRoute {
  return read({
    id: 'listKeystoneProjects',
    at: 'GET /keystone-projects',
    role: 'admin',
    look: () => ({ projects: Array.from(settings?.projects ?? [], ([id, name]) => ({ id, name })) }),
  });
}
