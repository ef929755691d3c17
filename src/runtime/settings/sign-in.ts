// Reads the settings for sessions and OpenID Connect from the environment.

import type { Services } from '../../api/services.ts';
import { type OidcSettings, parseGroupRules } from '../../api/sign-in/settings.ts';
import { ParseError } from '../../model/refusal.ts';
import { parseDuration } from '../../model/time/durations.ts';
import { type Environment, readVariable } from './environment.ts';

export type SignInSettings = Pick<Services, 'publicUrl' | 'sessionSeconds' | 'oidc'>;

const OIDC = 'LEASEHOLD_OIDC_';
const OIDC_NAMES = ['ISSUER', 'CLIENT_ID', 'CLIENT_SECRET', 'AUDIENCE', 'SCOPES', 'GROUPS_CLAIM', 'GROUPS'];
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

function parseUrl(text: string, example: string): URL {
  const url = /^https?:\/\/[^?#@\s]+$/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (url) return url;
  throw new ParseError(`give an address such as ${example}, with no password and no query`);
}

function parsePublicUrl(text: string): string {
  return parseUrl(text, 'https://leasehold.example.org').href.replace(/\/+$/, '');
}

function parseIssuer(text: string): string {
  const { protocol, hostname, pathname } = parseUrl(text, 'https://id.example.org/realms/lab');
  if (pathname.includes('/.well-known/'))
    throw new ParseError('give the issuer itself, without /.well-known/…');
  if (protocol === 'https:' || LOOPBACK.test(hostname)) return text;
  throw new ParseError('over plain HTTP anyone on the way could replace its keys; use https');
}

function parseSessionSeconds(text: string): number {
  const seconds = parseDuration(text);
  if (seconds >= 300 && seconds <= 365 * 86_400) return seconds;
  throw new ParseError('give a duration from 5m to 365d');
}

function parseScopes(text: string): string {
  return [...new Set(['openid', ...text.split(/[\s,]+/).filter(Boolean)])].join(' ');
}

function oidcSettingsIn(env: Environment): OidcSettings | undefined {
  const given = Object.keys(env).filter((variable) => variable.startsWith(OIDC) && env[variable]?.trim());
  if (given.length === 0) return undefined;
  const unknown = given.find((variable) => !OIDC_NAMES.includes(variable.slice(OIDC.length)));
  if (unknown)
    throw new ParseError(`${unknown} is not a setting; after ${OIDC} comes one of ${OIDC_NAMES.join(', ')}`);
  const missing = (variable: string, meaning: string): never => {
    throw new ParseError(`OpenID Connect needs ${variable}; set it to ${meaning}`);
  };
  const issuer =
    readVariable(env, `${OIDC}ISSUER`, parseIssuer) ?? missing(`${OIDC}ISSUER`, "your provider's issuer URL");
  const clientId =
    readVariable(env, `${OIDC}CLIENT_ID`, String) ??
    missing(`${OIDC}CLIENT_ID`, 'the client that you registered there');
  if (!env.LEASEHOLD_PUBLIC_URL?.trim())
    missing('LEASEHOLD_PUBLIC_URL', 'the address at which people reach this site');
  return {
    issuer,
    clientId,
    clientSecret: readVariable(env, `${OIDC}CLIENT_SECRET`, String),
    audience: readVariable(env, `${OIDC}AUDIENCE`, String) ?? clientId,
    scopes: readVariable(env, `${OIDC}SCOPES`, parseScopes) ?? 'openid profile email',
    groupsClaim: readVariable(env, `${OIDC}GROUPS_CLAIM`, String) ?? 'groups',
    groupRules: readVariable(env, `${OIDC}GROUPS`, parseGroupRules) ?? [],
  };
}

export function signInSettingsIn(env: Environment): SignInSettings {
  return {
    publicUrl: readVariable(env, 'LEASEHOLD_PUBLIC_URL', parsePublicUrl),
    sessionSeconds: readVariable(env, 'LEASEHOLD_SESSION_DURATION', parseSessionSeconds),
    oidc: oidcSettingsIn(env),
  };
}
