import { randomUUID } from 'node:crypto';
import { within } from '../../../delivery/deadline.ts';
import { Rejection } from '../../../delivery/mail/transport.ts';
import { describeError } from '../../../ledger/failures.ts';
import { Failure, usageFailure } from '../../../terminal/failure.ts';
import type { Printer } from '../../../terminal/output.ts';
import type { Environment } from '../../settings/environment.ts';
import { mailSettingsIn } from './settings.ts';
import { smtpTransport } from './smtp.ts';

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
  await within(TIMEOUT_SECONDS, (signal) => smtpTransport(mail)(message, signal)).catch((error: unknown) => {
    const code = error instanceof Rejection && error.isPermanent ? 'invalid-request' : 'unavailable';
    throw new Failure(code, `Nothing was sent through ${server}: ${describeError(error)}`);
  });
  printer.print({ server, from, to }, () => `${server} took a message from ${from} to ${to}.`);
}
