import type { Ledger } from '../../ledger/ledger.ts';
import type { Caller } from '../../model/people.ts';
import { Refusal } from '../../model/refusal.ts';
import {
  admitOutsider,
  identifyOutsider,
  isNews,
  type Outsider,
  userOf,
} from '../../scheduler/commands/people/outsiders.ts';
import type { View } from '../../scheduler/state/draft.ts';
import type { Credential } from '../auth.ts';
import { hashSecret } from '../secrets.ts';
import { SIGN_IN_LANE } from './session.ts';

/** An outside issuer's token that has been checked. */
interface OutsideToken {
  readonly secret: string;
  readonly expiresAt: number;
  readonly outsider: Outsider;
}

/** It writes only on first sight of a person, or when the token brings news of them. */
export async function outsideCredential(ledger: Ledger, token: OutsideToken): Promise<Credential> {
  const { secret, expiresAt, outsider } = token;
  const requireFresh = (view: View): void => {
    if (expiresAt <= view.now) throw new Refusal('unauthenticated', 'This token has expired; get a new one');
  };
  const callerIn = (view: View): Caller => {
    requireFresh(view);
    return identifyOutsider(view, outsider);
  };
  const knownIn = (view: View): Caller | undefined => {
    const user = userOf(view, outsider);
    return user?.disabled || !isNews(outsider, user?.identity) ? callerIn(view) : undefined;
  };
  const hint =
    (await ledger.read(knownIn)) ??
    (await ledger.write({
      queueGroup: SIGN_IN_LANE,
      admit: requireFresh,
      command(draft) {
        admitOutsider(draft, outsider);
        return callerIn(draft);
      },
    }));
  return { tokenHash: hashSecret(secret), callerIn, hint };
}
