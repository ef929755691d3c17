// Mails sign-in links: to a person who has lost their token, and to one who is invited.

import type { Message } from '../../delivery/mail/wording.ts';
import { describeError } from '../../ledger/failures.ts';
import { INVITE_PAGE, type Invite } from '../../model/credentials.ts';
import { invalid, Refusal } from '../../model/refusal.ts';
import { formatInstant } from '../../model/time/instants.ts';
import {
  createMailedLink,
  MAILED_LINK_SECONDS,
  usersToMailLinks,
} from '../../scheduler/commands/people/invites.ts';
import { hashSecret, newInviteSecret } from '../secrets.ts';
import type { Services } from '../services.ts';
import { SIGN_IN_QUEUE_GROUP } from './session.ts';

const SEND_WITHIN_SECONDS = 45;

/** A link is built from the public URL and never from the request, whose `Host` a stranger could choose. */
export function canMailLinks({ sendMail, publicUrl }: Services): boolean {
  return sendMail !== undefined && publicUrl !== undefined;
}

function messageFor({ id, user }: Invite, to: string, link: string): Message {
  const paragraphs = [
    `Open this link to sign in as ${user}. It works once, within ${MAILED_LINK_SECONDS / 60} minutes.`,
    link,
    `For the command line:\n  leasehold login '${link}'`,
    'If you did not ask for it, ignore this mail. Nobody else has the link.',
  ];
  return { id: `link.${id}`, to, subject: 'Sign in to Leasehold', text: `${paragraphs.join('\n\n')}\n` };
}

/** The message skips the outbox, which would have to store its secret. If it fails, the person asks again. */
async function mailLink(
  { ledger, logger, sendMail, publicUrl }: Services,
  user: string,
  to: string,
): Promise<void> {
  const secret = newInviteSecret();
  const invite = await ledger.write({
    queueGroup: SIGN_IN_QUEUE_GROUP,
    command: (draft) => createMailedLink(draft, user, to, hashSecret(secret)),
  });
  if (!invite) return;
  const message = messageFor(invite, to, `${publicUrl}${INVITE_PAGE}#${secret}`);
  try {
    await sendMail?.(message, AbortSignal.timeout(SEND_WITHIN_SECONDS * 1000));
  } catch (error) {
    logger.warn('A sign-in link could not be mailed', { user, cause: describeError(error) });
    await ledger.write({
      queueGroup: SIGN_IN_QUEUE_GROUP,
      command: (draft) => draft.find('invites', invite.id) && draft.remove('invites', invite),
    });
  }
}

/**
 * Mails a link to each user who has this address. It returns before any of that work, so that neither the reply
 * nor its timing tells a stranger who has an account.
 */
export async function requestMailedLink(services: Services, address: string): Promise<void> {
  if (!canMailLinks(services))
    throw new Refusal('not-found', 'This site mails no sign-in links; ask a lead of your project for one');
  const users = await services.ledger.read((view) => usersToMailLinks(view, address));
  for (const { name, email } of users) {
    mailLink(services, name, email ?? address).catch((error: unknown) =>
      services.logger.warn('A sign-in link could not be made', { user: name, cause: describeError(error) }),
    );
  }
}

/** Mails an invite to its person, and resolves once the mail server has taken it. */
export async function mailInvite(
  services: Services,
  invite: Invite,
  to: string | null,
  secret: string,
): Promise<void> {
  const { sendMail, publicUrl } = services;
  if (hashSecret(secret) !== invite.hash) throw invalid('secret', 'it is not the secret of this invite');
  if (!canMailLinks(services))
    throw new Refusal(
      'conflict',
      'This site mails no invites; it needs mail settings and LEASEHOLD_PUBLIC_URL',
    );
  if (to === null)
    throw new Refusal('conflict', `${invite.user} has no address; give them one, or pass the link on`);
  const link = `${publicUrl}${INVITE_PAGE}#${secret}`;
  const paragraphs = [
    `You are invited to ${publicUrl}, where you can book machines.`,
    `Open this link to sign in as ${invite.user}. It works once, until ${formatInstant(invite.expiresAt).slice(0, 10)}.`,
    link,
    `For the command line:\n  leasehold login '${link}'`,
  ];
  const message = {
    id: `invite.${invite.id}`,
    to,
    subject: 'Your invite to Leasehold',
    text: `${paragraphs.join('\n\n')}\n`,
  };
  await sendMail?.(message, AbortSignal.timeout(SEND_WITHIN_SECONDS * 1000)).catch((error: unknown) => {
    services.logger.warn('An invite could not be mailed', { user: invite.user, cause: describeError(error) });
    throw new Refusal(
      'conflict',
      `The mail server did not take the invite to ${to}; the server's log says why`,
    );
  });
}
