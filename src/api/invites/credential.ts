import type { Ledger } from '../../ledger/ledger.ts';
import type { Caller } from '../../model/people.ts';
import { Refusal } from '../../model/refusal.ts';
import { openInvite } from '../../scheduler/access/invites.ts';
import type { View } from '../../scheduler/state/draft.ts';
import type { Credential } from '../auth.ts';
import { hashSecret } from '../secrets.ts';

/** The holder of an invite's secret, who has no role anywhere until they accept it. */
export async function inviteeCredential(ledger: Ledger, authorization = ''): Promise<Credential> {
  const secret = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
  if (secret === undefined) {
    throw new Refusal('unauthenticated', 'Send what follows # in the link as "Authorization: Bearer SECRET"');
  }
  const tokenHash = hashSecret(secret);
  const callerIn = (view: View): Caller => ({
    actor: `invite:${openInvite(view, tokenHash).id}`,
    user: null,
    admin: false,
    projects: {},
  });
  return { tokenHash, callerIn, hint: await ledger.read(callerIn) };
}
