import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import Provider from 'oidc-provider';
import { onTestFinished } from 'vitest';

export const SITE_URL = 'https://leasehold.test';
export const CLIENT = { id: 'leasehold', secret: 'the-client_secret+' };
export const AUDIENCE = `${SITE_URL}/api`;

export const nowSeconds = () => Math.floor(Date.now() / 1000);

export async function signingKey(kid: string) {
  const { privateKey } = await generateKeyPair('ES256', { extractable: true });
  return { ...(await exportJWK(privateKey)), kid, alg: 'ES256' };
}

type Key = Awaited<ReturnType<typeof signingKey>>;
type Accounts = Record<string, Record<string, unknown>>;

interface Options {
  hasDeviceFlow?: boolean;
  siteUrl?: string;
  /** Rewrites each reply, to act as a provider that departs from the standard. */
  quirk?: (context) => void;
}

function configured(
  url: string,
  key: Key,
  accounts: Accounts,
  { hasDeviceFlow = true, siteUrl = SITE_URL, quirk }: Options,
) {
  const lifetimes = ['AccessToken', 'DeviceCode', 'Grant', 'IdToken', 'Interaction', 'Session'];
  const provider = new Provider(url, {
    clients: [
      {
        client_id: CLIENT.id,
        client_secret: CLIENT.secret,
        redirect_uris: [`${siteUrl}/auth/callback`],
        grant_types: [
          'authorization_code',
          ...(hasDeviceFlow ? ['urn:ietf:params:oauth:grant-type:device_code'] : []),
        ],
        id_token_signed_response_alg: 'ES256',
      },
    ],
    jwks: { keys: [key] },
    cookies: { keys: ['cookie-key'] },
    pkce: { required: () => true },
    features: { deviceFlow: { enabled: hasDeviceFlow } },
    claims: { profile: ['preferred_username', 'groups'], email: ['email', 'email_verified'] },
    ttl: Object.fromEntries(lifetimes.map((kind) => [kind, 600])),
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ ...accounts[sub], sub }) }),
    extraTokenClaims: (_context, token) => ('accountId' in token ? accounts[token.accountId] : undefined),
  });
  // Its forms would have a browser fetch a font from elsewhere, and an icon that is not there.
  provider.use(async (context, next) => {
    await next();
    quirk?.(context);
    if (context.path === '/favicon.ico') context.status = 204;
    else if (typeof context.body === 'string') context.body = context.body.replace(/@import url\(.*?\);/, '');
  });
  return provider;
}

/** A real OpenID Connect provider on loopback, until the test ends. */
export async function openProvider(options: Options = {}) {
  const accounts: Accounts = {
    'sub-ada': { preferred_username: 'ada', email: 'ada@example.org', groups: ['cv'] },
  };
  const traffic = { isAway: false, paths: [] as string[] };
  const server = createServer((request, response) => {
    traffic.paths.push(request.url ?? '');
    if (traffic.isAway) request.destroy();
    else void provider.callback()(request, response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  let key = await signingKey('first');
  let provider = configured(url, key, accounts, options);

  async function accessToken(accountId = 'sub-ada') {
    const client = (await provider.Client.find(CLIENT.id))!;
    const resourceServer = {
      scope: '',
      audience: AUDIENCE,
      accessTokenFormat: 'jwt',
      jwt: { sign: { alg: 'ES256' } },
    } as const;
    const grant = { grantId: 'grant', gty: 'authorization_code', scope: '' };
    return new provider.AccessToken({ accountId, client, resourceServer, ...grant }).save();
  }

  /** A token of ada's with claims that the provider would not choose. */
  function forged(claims: object, signer: Key | Uint8Array = key) {
    const usual = { iss: url, aud: AUDIENCE, sub: 'sub-ada', iat: nowSeconds(), exp: nowSeconds() + 600 };
    const header = signer instanceof Uint8Array ? { alg: 'HS256' } : { alg: signer.alg, kid: signer.kid };
    return new SignJWT({ ...usual, ...accounts['sub-ada'], ...claims })
      .setProtectedHeader(header)
      .sign(signer);
  }

  async function rotateKey() {
    key = await signingKey('second');
    provider = configured(url, key, accounts, options);
  }

  return { url, accounts, traffic, accessToken, forged, rotateKey };
}
