import { newSecret } from '../../../api/secrets.ts';
import type { Services } from '../../../api/services.ts';
import type { Client } from '../../../client/client.ts';
import { createClient, LeaseholdError } from '../../../client/index.ts';
import type { Logger } from '../../../ledger/logger.ts';
import { siteApp } from '../../site-app.ts';
import { setUpLab, VISITOR, withCast } from './lab.ts';
import { livePast, PAST_SECONDS } from './past.ts';
import { bookSample, resetSample } from './sample.ts';

/** The site's clock: the real one, but for the moments in which the demo lives through its past. */
export class DemoClock {
  private readonly real: () => number;
  pretended: number | undefined;

  constructor(real: () => number) {
    this.real = real;
  }

  readonly now = (): number => this.pretended ?? this.real();
}

/** What a person booked in an earlier run may be in the sample's way, which is no reason to stop. */
export async function unlessRefused(work: Promise<void>, logger: Logger): Promise<void> {
  await work.catch((error: unknown) => {
    if (!(error instanceof LeaseholdError)) throw error;
    logger.warn('Part of the sample was refused; remove the demo’s folder to start afresh', {
      cause: error.message,
    });
  });
}

/** Sets up the lab and its calendar through the API, before the server answers anyone else. Returns the visitor's token. */
export async function furnish(services: Omit<Services, 'version'>, clock: DemoClock): Promise<string> {
  const { ledger, logger } = services;
  const adminToken = newSecret();
  const { request: fetch } = siteApp({ ...services, adminToken });
  const clientOf = (token: string): Client => createClient({ url: 'http://demo.invalid', token, fetch });
  const admin = clientOf(adminToken);
  const pass = async (seconds: number): Promise<void> => {
    clock.pretended = clock.now() + seconds;
    await ledger.tick();
  };
  const isNew = ledger.peek().state.seq === 0;
  if (isNew) clock.pretended = clock.now() - PAST_SECONDS;
  await setUpLab(admin);
  await withCast(admin, clientOf, async (cast) => {
    if (isNew) await livePast(cast, pass);
    clock.pretended = undefined;
    await resetSample(admin);
    await unlessRefused(bookSample(cast, clock.now()), logger);
  });
  const { token = '' } = await admin.tokens.create({ user: VISITOR, name: 'demo login' });
  return token;
}
