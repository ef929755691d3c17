// A server on the database in its first argument, whose webhooks reach only the loopback port in its second.
import { DEFAULT_POLICY } from '../../src/model/bounds.ts';
import { listen } from '../../src/runtime/node/listener.ts';
import { createLogger } from '../../src/runtime/node/logger.ts';
import { startServer, stopSignal } from '../../src/runtime/node/server.ts';
import { webhookOptionsIn } from '../../src/runtime/node/webhooks.ts';
import { closedNetwork } from '../support/network.ts';
import { ADMIN_TOKEN } from '../support/processes.ts';

const [url, port] = process.argv.slice(2);
const network = closedNetwork();
network.ports.add(Number(port));
const logger = createLogger('info', 'json', console.log);
const stopped = stopSignal();
const listener = await listen('127.0.0.1', 0);
const server = await startServer({
  listener,
  logger,
  storage: { url, dataDir: '' },
  policy: DEFAULT_POLICY,
  site: { adminToken: ADMIN_TOKEN },
  webhooks: webhookOptionsIn({ LEASEHOLD_WEBHOOK_ALLOW: '127.0.0.1' }, network),
  prepare: async () => {},
});
logger.info('Listening', { url: listener.url });
await stopped;
await server.stop();
