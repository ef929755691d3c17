import { type DeviceFlow, deviceFlow } from '../client/device-flow.ts';
import { LeaseholdError } from '../client/index.ts';
import type { DeviceCodeReply } from '../model/wire/credentials.ts';
import { Failure } from '../terminal/failure.ts';
import { harmless } from '../terminal/text.ts';
import type { Session } from './session.ts';

/** What RFC 8628 adds to the interval when the issuer asks for fewer polls. */
const SLOW_DOWN_SECONDS = 5;

/** Turns a refusal with one of these codes into undefined. */
function unless(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof LeaseholdError && codes.includes(error.code)) return undefined;
    throw error;
  };
}

async function awaitToken(session: Session, flow: DeviceFlow, code: DeviceCodeReply): Promise<string> {
  const { terminal, hint, clock } = session;
  let seconds = Math.max(code.intervalSeconds, 1);
  for (let waited = 0; waited < code.expiresInSeconds; waited += seconds) {
    await terminal.sleep(seconds);
    const progress = await flow.poll(code.deviceCode).catch(unless('unavailable', 'rate-limited'));
    if (progress?.status === 'done') {
      if (progress.expires) hint(`This login lasts until ${clock.described(progress.expires)}.`);
      return progress.token;
    }
    if (progress?.status !== 'waiting') seconds += SLOW_DOWN_SECONDS;
  }
  throw new Failure('unauthenticated', 'The code was not confirmed in time. Run "leasehold login" again.');
}

/** A token for whoever confirms a code in their browser, or undefined if the server does not offer that. */
export async function deviceLogin(session: Session): Promise<string | undefined> {
  const { terminal, url } = session;
  const flow = deviceFlow({ url, fetch: terminal.fetch });
  const code = await flow.begin().catch((error) => {
    if (error instanceof LeaseholdError && error.code === 'unavailable')
      session.hint(`A token needs no identity provider: leasehold login ${url} < token.txt`);
    return unless('not-found')(error);
  });
  if (!code) return undefined;
  terminal.err(`To sign in, open this page and confirm the code ${harmless(code.userCode)}:\n`);
  terminal.err(`  ${harmless(code.url)}\n`);
  return awaitToken(session, flow, code);
}
