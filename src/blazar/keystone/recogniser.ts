import { decodeJwt } from 'jose';
import type { Credential, Recogniser } from '../../api/auth.ts';
import { hashSecret } from '../../api/secrets.ts';
import type { Services } from '../../api/services.ts';
import { outsideCredential } from '../../api/sign-in/outside-credential.ts';
import { outsiderOf } from './outsider.ts';
import type { KeystoneSettings } from './settings.ts';
import { type KeystoneToken, validate } from './validate.ts';

/** So long may a token that Keystone has revoked still work. */
const CACHE_SECONDS = 60;
const MOST_CACHED = 10_000;
const FERNET = /^gAAAAA[\w-]{90,2000}(=|%3D){0,2}$/;

interface Cached {
  readonly until: number;
  readonly token: Promise<KeystoneToken>;
}

/** Only what has one of Keystone's two formats is sent there, so that it never sees a secret meant for another. */
function isKeystones(secret: string): boolean {
  if (FERNET.test(secret)) return true;
  try {
    return 'openstack_methods' in decodeJwt(secret);
  } catch {
    return false;
  }
}

/** Takes Keystone's tokens. Requests that bring the same one share a validation. */
export function keystoneRecogniser(
  settings: KeystoneSettings,
  { ledger, logger }: Pick<Services, 'ledger' | 'logger'>,
): Recogniser {
  /** By hash, oldest first. A failure is not kept, so that strangers cannot push out what is good. */
  const cache = new Map<string, Cached>();

  function validated(secret: string, now: number): Promise<KeystoneToken> {
    for (const [hash, { until }] of cache) {
      if (until > now && cache.size < MOST_CACHED) break;
      cache.delete(hash);
    }
    const hash = hashSecret(secret);
    const cached = cache.get(hash);
    if (cached) return cached.token;
    const token = validate(settings.url, secret, logger);
    cache.set(hash, { until: now + CACHE_SECONDS, token });
    token.catch(() => cache.delete(hash));
    return token;
  }

  async function credentialOf(secret: string): Promise<Credential> {
    const token = await validated(secret, await ledger.read(({ now }) => now));
    return outsideCredential(ledger, {
      secret,
      expiresAt: token.expires_at,
      outsider: outsiderOf(settings, token),
    });
  }

  return (secret) => (isKeystones(secret) ? credentialOf(secret) : undefined);
}
