import { lookup } from 'node:dns/promises';
import { connect, isIP, type Socket } from 'node:net';
import type { Resolver } from '../../../delivery/webhooks/guard.ts';

const NEXT_ADDRESS_MILLISECONDS = 2000;

/** Opens a connection to the first of these addresses that takes one. */
export type Connector = (addresses: readonly string[], port: number) => Socket;

/** Every way in which webhooks reach the network. */
interface Network {
  readonly resolve: Resolver;
  readonly connect: Connector;
}

/** A lookup holds one of Node's few threads and cannot be cancelled, so a slow name gets only one at a time. */
const lookups = new Map<string, Promise<string[]>>();

async function addressesOf(name: string): Promise<string[]> {
  try {
    return (await lookup(name, { all: true })).map(({ address }) => address);
  } catch (error) {
    throw new Error(`${name} does not resolve (${(error as NodeJS.ErrnoException).code})`);
  } finally {
    lookups.delete(name);
  }
}

export const SYSTEM_NETWORK: Network = {
  resolve(name) {
    const found = lookups.get(name) ?? addressesOf(name);
    lookups.set(name, found);
    return found;
  },
  // Node tries several addresses only for a name, so it is given one that only this lookup answers.
  connect: (addresses, port) =>
    connect({
      host: 'receiver.invalid',
      port,
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_MILLISECONDS,
      lookup(_name, _options, answer) {
        const found = addresses.map((address) => ({ address, family: isIP(address) }));
        process.nextTick(answer, null, found);
      },
    }),
};
