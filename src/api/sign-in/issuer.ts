import { createRemoteJWKSet, errors, type JWTVerifyGetKey } from 'jose';
import * as oidc from 'openid-client';
import { joinRoles } from '../../model/people.ts';
import { Refusal } from '../../model/refusal.ts';
import { userRequest } from '../../model/wire/people.ts';
import type { ExternalIdentity } from '../../scheduler/commands/people/external-identities.ts';
import type { Services } from '../services.ts';
import { DEFAULT_SESSION_SECONDS } from './session.ts';
import type { OidcSettings } from './settings.ts';

export type Claims = Readonly<Record<string, unknown>>;

/** OpenID Connect allows a subject this many characters. */
const LONGEST_TEXT = 255;

function textOf(claim: unknown): string | undefined {
  const isText = typeof claim === 'string' && /^\P{Cc}+$/u.test(claim) && claim.isWellFormed();
  return isText && claim.length <= LONGEST_TEXT ? claim : undefined;
}

function inside(holder: unknown, key: string): unknown {
  const isThere = typeof holder === 'object' && holder !== null && Object.hasOwn(holder, key);
  return isThere ? Reflect.get(holder, key) : undefined;
}

/** Returns a claim by its whole name, which may be a URL, or else by a path such as `realm_access.roles`. */
function claimAt(claims: Claims, name: string): unknown {
  return inside(claims, name) ?? name.split('.').reduce(inside, claims);
}

function hasUnverifiedEmail({ email, email_verified }: Claims): boolean {
  return email !== undefined && String(email_verified) === 'false';
}

function emailOf(claims: Claims): string | null {
  if (hasUnverifiedEmail(claims)) return null;
  return userRequest.safeParse({ email: textOf(claims.email) }).data?.email ?? null;
}

/**
 * Whether the issuer left the groups out and says so, as Entra does for a person in over 200 groups. Reading
 * that as "no groups" would take all the person's roles away.
 */
function hasWithheldGroups(claims: Claims, { groupsClaim, groupRules }: OidcSettings): boolean {
  if (groupRules.length === 0 || claimAt(claims, groupsClaim) !== undefined) return false;
  const isFlagged = groupsClaim === 'groups' && String(claims.hasgroups) === 'true';
  return isFlagged || inside(claims._claim_names, groupsClaim) !== undefined;
}

/** Returns the person that a checked token describes. A person with no groups claim is in no group. */
export function identityFromClaims(
  claims: Claims,
  settings: OidcSettings,
  trustSeconds: number,
): ExternalIdentity {
  const subject = textOf(claims.sub);
  if (subject === undefined)
    throw new Refusal('unauthenticated', 'This token names no subject; sign in as a person');
  const groups = [claimAt(claims, settings.groupsClaim)].flat();
  const email = emailOf(claims);
  const issuedAt = Math.floor(Number(claims.iat));
  return {
    ...joinRoles(settings.groupRules.filter(({ group }) => groups.includes(group))),
    issuer: String(claims.iss),
    subject,
    issuedAt,
    trustedUntil: issuedAt + trustSeconds,
    name: textOf(claims.preferred_username) ?? email?.split('@')[0] ?? subject,
    email,
  };
}

const REPLY_WITHIN_SECONDS = 5;
const KEEP_KEYS_SECONDS = 600;
/** A token with an unknown key id fetches the keys again, but no more often than this. */
const KEY_FETCH_GAP_SECONDS = 5;

interface Discovered {
  readonly client: oidc.Configuration;
  readonly keys: JWTVerifyGetKey;
}

export type Tokens = oidc.TokenEndpointResponse & oidc.TokenEndpointResponseHelpers;

/**
 * Sends the client secret in the body if the issuer accepts that, because issuers disagree on how to escape
 * it in a header.
 */
function clientAuthentication(secret: string | undefined): oidc.ClientAuth {
  if (secret === undefined) return oidc.None();
  return (server, ...request) => {
    const takesBody = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    return (takesBody ? oidc.ClientSecretPost : oidc.ClientSecretBasic)(secret)(server, ...request);
  };
}

/** Google names the device flow's page `verification_url`. The library accepts only `verification_uri`. */
const fetchWithStandardNames: oidc.CustomFetch = async (url, options) => {
  const response = await fetch(url, options as RequestInit);
  if (!response.ok || options.method !== 'POST') return response;
  const body: unknown = await response
    .clone()
    .json()
    .catch(() => undefined);
  const page = inside(body, 'verification_url');
  return page === undefined ? response : Response.json(Object.assign({ verification_uri: page }, body));
};

/** Returns the OAuth error code with which the issuer refused, or undefined for any other error. */
export function refusalCodeOf(error: unknown): string | undefined {
  const isRefusal =
    error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError;
  return isRefusal ? error.error : undefined;
}

function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError)
    return [error.error, error.error_description].filter(Boolean).join(': ');
  if (error.cause instanceof Response) return `${error.message}: ${error.cause.status}`;
  return error.cause instanceof Error ? `${error.message}: ${causeOf(error.cause)}` : error.message;
}

/**
 * The site's OpenID Connect provider. It is first contacted when it is needed, so the server can start while
 * it is down.
 */
export class Issuer {
  readonly settings: OidcSettings;
  private readonly services: Services;
  private discovery: Promise<Discovered> | undefined;

  constructor(settings: OidcSettings, services: Services) {
    this.settings = settings;
    this.services = services;
  }

  discovered(): Promise<Discovered> {
    this.discovery ??= this.discover().catch((error) => {
      this.discovery = undefined;
      throw this.unavailable(error);
    });
    return this.discovery;
  }

  /** Logs the cause and returns a refusal without it, because the caller has not signed in. */
  unavailable(error: unknown): Refusal {
    const fields = { issuer: this.settings.issuer, error: causeOf(error) };
    this.services.logger.warn('The OpenID Connect issuer cannot be used', fields);
    return new Refusal(
      'unavailable',
      "The identity provider is away or wrongly set up; retry, or ask an administrator to read the server's log",
    );
  }

  identityOf(claims: Claims): ExternalIdentity {
    if (hasWithheldGroups(claims, this.settings)) {
      const remedy =
        'send only the groups that are assigned to this application, or app roles in their place';
      this.services.logger.warn(`The issuer left a person's groups out; have it ${remedy}`, {
        subject: textOf(claims.sub),
      });
      throw new Refusal(
        'unauthenticated',
        `The identity provider left your groups out, because you are in too many; ask an administrator to have it ${remedy}`,
      );
    }
    return identityFromClaims(claims, this.settings, this.services.sessionSeconds ?? DEFAULT_SESSION_SECONDS);
  }

  /**
   * Returns the person who finished a flow. Some issuers leave groups and names out of the ID token, so their
   * UserInfo endpoint is asked too.
   */
  async signedIn(tokens: Tokens): Promise<ExternalIdentity> {
    const { client } = await this.discovered();
    const claims = tokens.claims();
    if (!claims) throw this.unavailable('it gave no ID token');
    const isWhole = claimAt(claims, this.settings.groupsClaim) !== undefined;
    const more =
      isWhole || !client.serverMetadata().userinfo_endpoint
        ? {}
        : await oidc
            .fetchUserInfo(client, tokens.access_token, claims.sub)
            .catch((error) => Promise.reject(this.unavailable(error)));
    const allClaims = { ...more, ...claims };
    if (hasUnverifiedEmail(allClaims)) {
      this.services.logger.warn(
        'The issuer calls an email address unverified, so no mail goes to it; have the issuer verify it, or set it with "leasehold users edit"',
        { subject: textOf(claims.sub) },
      );
    }
    return this.identityOf(allClaims);
  }

  private async discover(): Promise<Discovered> {
    const { issuer, clientId, clientSecret } = this.settings;
    const url = new URL(issuer);
    const client = await oidc.discovery(url, clientId, undefined, clientAuthentication(clientSecret), {
      timeout: REPLY_WITHIN_SECONDS,
      [oidc.customFetch]: fetchWithStandardNames,
      // The settings allow plain HTTP on loopback alone.
      execute: url.protocol === 'http:' ? [oidc.allowInsecureRequests] : [],
    });
    const keysUrl = client.serverMetadata().jwks_uri;
    if (!keysUrl?.startsWith('https:') && !keysUrl?.startsWith(url.protocol))
      throw new Error('its metadata has no https jwks_uri');
    return { client, keys: this.keysAt(new URL(keysUrl)) };
  }

  /**
   * Fetches the issuer's keys. An unknown key is the token's fault, and any other failure is the issuer's.
   */
  private keysAt(url: URL): JWTVerifyGetKey {
    const keys = createRemoteJWKSet(url, {
      timeoutDuration: REPLY_WITHIN_SECONDS * 1000,
      cacheMaxAge: KEEP_KEYS_SECONDS * 1000,
      cooldownDuration: KEY_FETCH_GAP_SECONDS * 1000,
    });
    return (header, token) =>
      keys(header, token).catch((error) => {
        const isTokensFault =
          error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys;
        throw isTokensFault ? error : this.unavailable(error);
      });
  }
}
