import { SYSTEM_NETWORK } from '../../src/runtime/node/webhooks.ts';

/** A network that knows only the `names` given to it, and connects only to the `ports` opened on 127.0.0.1. */
export function closedNetwork() {
  const names = new Map<string, string[]>();
  const ports = new Set<number>();
  /** Every address that a connection was asked for, even one that was refused. */
  const dialled: string[] = [];
  return {
    names,
    ports,
    dialled,
    async resolve(name: string) {
      const addresses = names.get(name);
      if (!addresses) throw new Error(`${name} does not resolve`);
      return addresses;
    },
    connect(addresses: readonly string[], port: number) {
      dialled.push(...addresses);
      if (addresses.join() !== '127.0.0.1' || !ports.has(port))
        throw new Error('This is not a test’s server');
      return SYSTEM_NETWORK.connect(addresses, port);
    },
  };
}
