// Lets a person who has lost their token ask for a sign-in link by mail.

import type { Message } from '../../delivery/mail/wording.ts';
import { describeError } from '../../ledger/failures.ts';
import { INVITE_PAGE, type Invite } from '../../model/credentials.ts';
import { Refusal } from '../../model/refusal.ts';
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
