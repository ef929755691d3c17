import { domainToASCII } from 'node:url';
import { createTransport } from 'nodemailer';
import { oneLine } from '../../../delivery/mail/details.ts';
import { Rejection, type Transport } from '../../../delivery/mail/transport.ts';
import { codeOf, describeError } from '../../../ledger/failures.ts';
import { isPlainAddress } from './address.ts';
import type { MailSettings } from './settings.ts';

const TIMEOUT_MILLISECONDS = 15_000;
const LONGEST_CAUSE = 400;
/** "Closing" and "authentication required": they may answer any command, and say nothing of the message. */
const ABOUT_THE_SESSION = [421, 530];

/** The first whose pattern is in an error's code or message applies. */
const REMEDIES: readonly [RegExp, string][] = [
  [/certificate/i, 'use the name on its certificate, or name its authority with ?ca=FILE'],
  [/wrong version number|packet length/i, 'this port does not begin with TLS, so use smtp://'],
  [/^ETLS/, 'use smtps://, or on a network that you trust add ?tls=off'],
  [/^EAUTH|: 530/, 'check the user and the password in LEASEHOLD_SMTP_URL'],
  [/Mail command failed/, 'set LEASEHOLD_MAIL_FROM to an address that it takes'],
  [/Greeting never received/, 'if this port begins with TLS, use smtps://'],
  [/^/, 'check that the mail server runs, and its host and port in LEASEHOLD_SMTP_URL'],
];

/** Tells a fault of one message from a fault of the server or the settings. */
function explained(error: unknown): Error {
  const { command, responseCode = 0 } = error as { command?: string; responseCode?: number };
  const cause = oneLine(describeError(error)).trim().slice(0, LONGEST_CAUSE);
  const isAboutMessage = command === 'RCPT TO' || command === 'DATA';
  if (isAboutMessage && responseCode >= 400 && !ABOUT_THE_SESSION.includes(responseCode))
    return new Rejection(cause, responseCode >= 500);
  const [, remedy] = REMEDIES.find(([pattern]) => pattern.test(`${codeOf(error)} ${cause}`)) ?? [];
  return new Error(`${cause}; ${remedy}`);
}

/** A reader's mail program would decode `=?…?=` in a subject, and so show what the text does not say. */
function inert(subject: string): string {
  return subject.replaceAll('=?', '= ?');
}

/** Each message has a connection of its own. */
export function smtpTransport({ server, from }: MailSettings): Transport {
  const { host, port, tls, ca, auth } = server;
  const domain = domainToASCII(from.address.slice(from.address.indexOf('@') + 1));
  const mailer = createTransport({
    host,
    port,
    auth,
    secure: tls === 'implicit',
    requireTLS: tls === 'required',
    ignoreTLS: tls === 'off',
    tls: { ca },
    dnsTimeout: TIMEOUT_MILLISECONDS,
    connectionTimeout: TIMEOUT_MILLISECONDS,
    greetingTimeout: TIMEOUT_MILLISECONDS,
  });
  return async ({ id, to, subject, text }, signal) => {
    if (!isPlainAddress(to))
      throw new Rejection(`${JSON.stringify(to)} is not a plain address, such as ada@example.org`, true);
    try {
      await mailer.sendMail({
        from,
        to: { name: '', address: to },
        subject: inert(subject),
        text,
        messageId: `<${id}@${domain}>`,
        headers: { 'Auto-Submitted': 'auto-generated' },
        signal,
      });
    } catch (error) {
      throw explained(error);
    }
  };
}
