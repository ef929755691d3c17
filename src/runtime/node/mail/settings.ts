import { isIP } from 'node:net';
import { hostname } from 'node:os';
import type { Style } from '../../../delivery/mail/wording.ts';
import { ParseError } from '../../../model/refusal.ts';
import { checkTimeZone } from '../../../model/time/instants.ts';
import { type Environment, setting } from '../../settings/environment.ts';
import { signInSettingsIn } from '../../settings/sign-in.ts';
import { isPlainAddress } from './address.ts';
import { parseSmtpUrl, type SmtpServer } from './smtp-url.ts';

const SENDER_NAME = 'Leasehold';
const DEPENDENT_VARIABLES = ['LEASEHOLD_MAIL_FROM', 'LEASEHOLD_MAIL_TIME_ZONE'];

export interface MailSettings {
  readonly server: SmtpServer;
  readonly from: { readonly name: string; readonly address: string };
  readonly style: Style;
}

function parseSender(text: string): MailSettings['from'] {
  const [, name = '', address = text] = /^([^<>\p{Cc}]*)<([^<>]*)>$/u.exec(text) ?? [];
  if (isPlainAddress(address)) return { name: name.trim().replace(/^"(.*)"$/, '$1') || SENDER_NAME, address };
  throw new ParseError('give one address, such as leases@example.org or "GPU lab <leases@example.org>"');
}

/** Most servers that ask for a password send only as its owner. */
function defaultAddress({ auth }: SmtpServer, publicUrl: string | undefined): string {
  if (auth && isPlainAddress(auth.user)) return auth.user;
  const site = publicUrl && new URL(publicUrl).hostname;
  return `leasehold@${site && !site.startsWith('[') && !isIP(site) ? site : hostname()}`;
}

function parseTimeZone(text: string): string {
  checkTimeZone(text);
  return text;
}

/** Undefined if the site sends no mail. */
export function mailSettingsIn(env: Environment): MailSettings | undefined {
  const server = setting(env, 'LEASEHOLD_SMTP_URL', parseSmtpUrl);
  if (!server) {
    const stray = DEPENDENT_VARIABLES.find((variable) => env[variable]?.trim());
    if (stray) throw new ParseError(`${stray} needs LEASEHOLD_SMTP_URL; set that to your mail server`);
    return undefined;
  }
  const { publicUrl } = signInSettingsIn(env);
  const from = setting(env, 'LEASEHOLD_MAIL_FROM', parseSender);
  return {
    server,
    from: from ?? { name: SENDER_NAME, address: defaultAddress(server, publicUrl) },
    style: { publicUrl, timeZone: setting(env, 'LEASEHOLD_MAIL_TIME_ZONE', parseTimeZone) ?? 'UTC' },
  };
}
