// Reads the mail server, the sender and the time zone of mail from the environment.

import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import type { MailStyle } from '../../delivery/mail/wording.ts';
import { ParseError } from '../../model/refusal.ts';
import { checkTimeZone } from '../../model/time/instants.ts';
import { type Environment, readVariable } from '../settings/environment.ts';
import { signInSettingsIn } from '../settings/sign-in.ts';

/**
 * A plain address has no quotes, brackets, commas or comments. A mail library would read those as a name, or
 * as another address.
 */
const PLAIN_ADDRESS = /^[\p{L}\p{M}\p{N}.!#$%&'*+/=?^_`{|}~-]+@[\p{L}\p{M}\p{N}._-]+$/u;
const LONGEST_ADDRESS = 254;

export function isPlainAddress(text: string): boolean {
  return text.length <= LONGEST_ADDRESS && PLAIN_ADDRESS.test(text);
}

export interface SmtpServer {
  readonly host: string;
  readonly port: number;
  /**
   * `implicit` uses TLS from the first byte. The others say when to use STARTTLS: always, if the server
   * offers it, or never.
   */
  readonly tls: 'implicit' | 'required' | 'offered' | 'off';
  /** The certificate authorities to trust in place of the usual ones, as PEM. */
  readonly ca: string | undefined;
  readonly auth: { readonly user: string; readonly pass: string } | undefined;
}

const ESCAPING = 'in a user or a password, write / ? # % as %2F %3F %23 %25';

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new ParseError(`it has a stray %; ${ESCAPING}`);
  }
}

function authIn({ username, password }: URL): SmtpServer['auth'] {
  if (username && password) return { user: decoded(username), pass: decoded(password) };
  if (username || password) throw new ParseError('give both a user and a password, or neither');
  return undefined;
}

/** A password is sent in the clear only where the operator says so. */
function tlsIn({ protocol, searchParams, username }: URL): SmtpServer['tls'] {
  const chosen = searchParams.get('tls');
  if (protocol === 'smtps:') {
    if (chosen !== null) throw new ParseError('smtps:// always uses TLS; drop tls=, or use smtp://');
    return 'implicit';
  }
  if (chosen === null) return username ? 'required' : 'offered';
  if (chosen === 'required' || chosen === 'off') return chosen;
  throw new ParseError('tls= is "required" or "off"');
}

function authoritiesIn(path: string): string {
  let pem: string;
  try {
    pem = readFileSync(path, 'utf8');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new ParseError(`the file that ca= names cannot be read (${code}); correct its path`);
  }
  if (pem.includes('-----BEGIN CERTIFICATE-----')) return pem;
  throw new ParseError('the file that ca= names holds no certificate; give one in PEM');
}

/**
 * Parses `LEASEHOLD_SMTP_URL`. No error repeats any of the text, since a mistyped URL may have its password
 * anywhere.
 */
function parseSmtpUrl(text: string): SmtpServer {
  const url = /^smtps?:\/\/[^#]+$/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  const isHost = url && /^(?:[\w.-]+|\[[\da-f:.]+\])$/i.test(url.hostname) && url.port !== '0';
  if (!url || !isHost || url.pathname.length > 1 || url.search.includes('@'))
    throw new ParseError(
      `write it like smtp://USER:PASSWORD@mail.example.org:587, or with smtps://; ${ESCAPING}`,
    );
  if ([...url.searchParams.keys()].some((key) => key !== 'tls' && key !== 'ca'))
    throw new ParseError('its only options are tls= and ca=; drop the others');
  const [auth, tls, caPath] = [authIn(url), tlsIn(url), url.searchParams.get('ca')];
  if (tls === 'off' && caPath !== null) throw new ParseError('with tls=off, ca= has no use; drop one');
  return {
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port) || (tls === 'implicit' ? 465 : auth ? 587 : 25),
    tls,
    ca: caPath === null ? undefined : authoritiesIn(caPath),
    auth,
  };
}

const SENDER_NAME = 'Leasehold';
const DEPENDENT_VARIABLES = ['LEASEHOLD_MAIL_FROM', 'LEASEHOLD_MAIL_TIME_ZONE'];

export interface MailSettings {
  readonly server: SmtpServer;
  readonly from: { readonly name: string; readonly address: string };
  readonly style: MailStyle;
}

function parseSender(text: string): MailSettings['from'] {
  const [, name = '', address = text] = /^([^<>\p{Cc}]*)<([^<>]*)>$/u.exec(text) ?? [];
  if (isPlainAddress(address)) return { name: name.trim().replace(/^"(.*)"$/, '$1') || SENDER_NAME, address };
  throw new ParseError('give one address, such as leases@example.org or "GPU lab <leases@example.org>"');
}

/**
 * Chooses the sender's address. The SMTP user comes first, because most servers that ask for a password send
 * only as that user.
 */
function defaultAddress({ auth }: SmtpServer, publicUrl: string | undefined): string {
  if (auth && isPlainAddress(auth.user)) return auth.user;
  const site = publicUrl && new URL(publicUrl).hostname;
  return `leasehold@${site && !site.startsWith('[') && !isIP(site) ? site : hostname()}`;
}

function parseTimeZone(text: string): string {
  checkTimeZone(text);
  return text;
}

/** Returns undefined if the site sends no mail. */
export function mailSettingsIn(env: Environment): MailSettings | undefined {
  const server = readVariable(env, 'LEASEHOLD_SMTP_URL', parseSmtpUrl);
  if (!server) {
    const stray = DEPENDENT_VARIABLES.find((variable) => env[variable]?.trim());
    if (stray) throw new ParseError(`${stray} needs LEASEHOLD_SMTP_URL; set that to your mail server`);
    return undefined;
  }
  const { publicUrl } = signInSettingsIn(env);
  const from = readVariable(env, 'LEASEHOLD_MAIL_FROM', parseSender);
  return {
    server,
    from: from ?? { name: SENDER_NAME, address: defaultAddress(server, publicUrl) },
    style: { publicUrl, timeZone: readVariable(env, 'LEASEHOLD_MAIL_TIME_ZONE', parseTimeZone) ?? 'UTC' },
  };
}
