// Sends mail over SMTP, for the server and for `leasehold test-mail`.

import { randomUUID } from 'node:crypto';
import { domainToASCII } from 'node:url';
import { createTransport } from 'nodemailer';
import { Rejection, type Transport } from '../../delivery/mail/sender.ts';
import { oneLine } from '../../delivery/notices/text.ts';
import { codeOf, describeError } from '../../ledger/failures.ts';
import { withTimeout } from '../../ledger/time-limits.ts';
import { Failure, usageFailure } from '../../terminal/failure.ts';
import type { Printer } from '../../terminal/output.ts';
import type { Environment } from '../settings/environment.ts';
import { isPlainAddress, type MailSettings, mailSettingsIn } from './mail-settings.ts';

const TIMEOUT_MILLISECONDS = 15_000;
const LONGEST_CAUSE = 400;
/**
 * These codes mean "closing" and "authentication required". They may answer any command, and say nothing
 * about the message.
 */
const ABOUT_THE_SESSION = [421, 530];

/**
 * Postfix waits until `RCPT TO` before it refuses a sender or a client. Such a reply has one of these words,
 * or the status code of a bad sender.
 */
const ABOUT_THE_SENDER = /\b(?:sender|client host|helo|5\.1\.[78])\b/i;

/** A refusal to relay can be mended in the settings, but it may concern only the addresses outside the site. */
const ABOUT_RELAYING = /\brelay(?:ing)?\b/i;

const LET_HOST_SEND = 'let this host send through it, or give a user and a password';

/** The advice for an error is the first entry whose pattern matches its code or message. */
const REMEDIES: readonly [RegExp, string][] = [
  [/certificate/i, 'use the name on its certificate, or name its authority with ?ca=FILE'],
  [/wrong version number|packet length/i, 'this port does not begin with TLS, so use smtp://'],
  [/^ETLS/, 'use smtps://, or on a network that you trust add ?tls=off'],
  [/^EAUTH|: 530/, 'check the user and the password in LEASEHOLD_SMTP_URL'],
  [/\b(?:client host|helo)\b.*(?:rejected|denied)/i, LET_HOST_SEND],
  [/Mail command failed|\bsender\b|5\.1\.[78]/i, 'set LEASEHOLD_MAIL_FROM to an address that it takes'],
  [/Greeting never received/, 'if this port begins with TLS, use smtps://'],
  [/^/, 'check that the mail server runs, and its host and port in LEASEHOLD_SMTP_URL'],
];

/**
 * Returns a `Rejection` if the server refused only this message. For a fault of the server or the settings,
 * it returns an error with advice.
 */
function classifyError(error: unknown): Error {
  const { command, responseCode = 0 } = error as { command?: string; responseCode?: number };
  const cause = oneLine(describeError(error)).trim().slice(0, LONGEST_CAUSE);
  // An address in the reply could contain any word.
  const words = command === 'RCPT TO' ? cause.replace(/\S*@\S*/g, '') : '';
  if (ABOUT_RELAYING.test(words)) return new Rejection(`${cause}; ${LET_HOST_SEND}`, false);
  const isAboutSender = ABOUT_THE_SENDER.test(words);
  const isAboutMessage = (command === 'RCPT TO' && !isAboutSender) || command === 'DATA';
  if (isAboutMessage && responseCode >= 400 && !ABOUT_THE_SESSION.includes(responseCode))
    return new Rejection(cause, responseCode >= 500);
  const [, remedy] = REMEDIES.find(([pattern]) => pattern.test(`${codeOf(error)} ${cause}`)) ?? [];
  return new Error(`${cause}; ${remedy}`);
}

/** A reader's mail program would decode `=?…?=` in a subject, and so show what the text does not say. */
function escapeEncodedWords(subject: string): string {
  return subject.replaceAll('=?', '= ?');
}

/** Returns a transport that opens a connection for each message. */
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
        subject: escapeEncodedWords(subject),
        text,
        messageId: `<${id}@${domain}>`,
        headers: { 'Auto-Submitted': 'auto-generated' },
        signal,
      });
    } catch (error) {
      throw classifyError(error);
    }
  };
}

const TIMEOUT_SECONDS = 45;

/** Sends one message as the server would, so that the settings can be tried before anyone depends on them. */
export async function testMail(to: string, env: Environment, printer: Printer): Promise<void> {
  const mail = mailSettingsIn(env);
  if (!mail)
    throw usageFailure(
      'LEASEHOLD_SMTP_URL is not set; set it as for the server, like smtp://mail.example.org',
    );
  const server = `${mail.server.host}:${mail.server.port}`;
  const from = mail.from.address;
  const text = 'Mail from Leasehold reaches you. Somebody ran "leasehold test-mail" to find out.\n';
  const message = { id: `test.${randomUUID()}`, to, subject: 'A test of Leasehold’s mail', text };
  await withTimeout(TIMEOUT_SECONDS, (signal) => smtpTransport(mail)(message, signal)).catch(
    (error: unknown) => {
      const code = error instanceof Rejection && error.isPermanent ? 'invalid-request' : 'unavailable';
      throw new Failure(code, `Nothing was sent through ${server}: ${describeError(error)}`);
    },
  );
  printer.print({ server, from, to }, () => `${server} took a message from ${from} to ${to}.`);
}
