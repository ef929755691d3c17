import { onTestFinished } from 'vitest';
import { Dispatcher } from '../../../src/delivery/dispatcher.ts';
import { openMailConsumer } from '../../../src/delivery/mail/consumer.ts';
import { MailSender } from '../../../src/delivery/mail/sender.ts';
import { mailSettingsIn } from '../../../src/runtime/node/mail-settings.ts';
import { smtpTransport } from '../../../src/runtime/node/smtp.ts';
import { openTestApp } from '../../support/app.ts';
import { startSmtp } from '../../support/smtp.ts';

export const MINUTE = 60;
export const HOUR = 3600;

/** The app with three hosts, `ada` of the project `vision`, and a mail server. Mail is not on yet. */
export async function openQuietSite(env: Record<string, string> = {}) {
  const [site, smtp] = await Promise.all([openTestApp(), startSmtp()]);
  const settings = mailSettingsIn({ LEASEHOLD_SMTP_URL: smtp.url, ...env })!;

  async function person(name: string, project = 'vision', email: string | null = `${name}@example.org`) {
    const client = await site.person(name, { [project]: 'member' });
    await site.admin.users.update(name, { email });
    return client;
  }

  /** The mail of one server process, which the test runs round by round. */
  async function startProcess(ledger = site.ledger) {
    const { logger } = site;
    const feed = await openMailConsumer(ledger);
    const dispatcher = new Dispatcher({ ledger, logger, consumersIn: () => [feed] });
    const sender = new MailSender({
      ledger,
      logger,
      transport: smtpTransport(settings),
      style: settings.style,
    });
    onTestFinished(async () => {
      await dispatcher.close();
      await ledger.close();
    });

    async function round() {
      await dispatcher.tick();
      await dispatcher.settled();
      await sender.tick();
    }

    /** Moves the clock, and gives the mail that then arrives. */
    async function mailAfter(seconds = 0) {
      const before = smtp.inbox.length;
      await site.advance(seconds);
      await round();
      return smtp.inbox.slice(before);
    }

    /** The same, as `RECIPIENT: SUBJECT`. */
    async function headsAfter(seconds = 0) {
      const mail = await mailAfter(seconds);
      return mail.map(({ recipients, subject }) => `${recipients.join().split('@')[0]}: ${subject}`);
    }

    return { sender, round, mailAfter, headsAfter };
  }

  const setStatus = (host: string, status: 'up' | 'down') => site.admin.providers.update(host, { status });
  const logged = (level: string) => site.logger.entries.filter((entry) => entry.level === level);
  await site.hosts(3);
  return { ...site, smtp, person, ada: await person('ada'), startProcess, setStatus, logged };
}

/** The same with mail on. */
export async function openMail(env?: Record<string, string>) {
  const site = await openQuietSite(env);
  return { ...site, ...(await site.startProcess()) };
}

/** A lease called `train` of all three hosts, or of one for each assignee, from now for four hours. */
export function train(assignTo?: string[]) {
  return {
    name: 'train',
    start: 'now',
    duration: '4h',
    reservations: [{ count: assignTo?.length ?? 3, assignTo }],
  };
}
