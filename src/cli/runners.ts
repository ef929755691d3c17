import { Failure } from '../terminal/failure.ts';
import type { WorkRequest } from './flags/work.ts';
import type { Session } from './session.ts';

const REMEDIES = {
  command: 'Start "leasehold agent" on a host, or give an --image if the site has Kubernetes',
  image: 'Start "leasehold driver kubernetes", or leave out --image to run on a host with an agent',
};

/** Narrows a selector to the providers whose driver can run this work, and refuses if there are none. */
export async function runnersOf({ client }: Session, work: WorkRequest, where?: string): Promise<string> {
  const kind = work.image === undefined ? 'command' : 'image';
  const able = `runs=${kind}`;
  const isAny = async (selector: string): Promise<boolean> =>
    (await client.providers.list({ where: selector, limit: 1 })).items.length > 0;
  const narrowed = where ? `${where},${able}` : able;
  if (await isAny(narrowed)) return narrowed;
  throw new Failure(
    'no-capacity',
    where && (await isAny(able))
      ? `No provider that matches ${where} runs ${kind}s. "leasehold providers --where ${able}" lists those that do.`
      : `No provider runs ${kind}s: none is labelled ${able}. ${REMEDIES[kind]}.`,
  );
}
