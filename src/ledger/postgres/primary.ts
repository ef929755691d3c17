// Finds the host that takes writes, among those that a database URL lists.

import postgres from 'postgres';
import { codeOf, describeError } from '../failures.ts';
import { waitAtMost } from '../time-limits.ts';

export const APPLICATION_NAME = 'leasehold';
export const CONNECT_SECONDS = 5;
/** Once one host takes writes, the other hosts have this long to show that they have replaced it. */
const OTHER_HOSTS_MILLISECONDS = 250;

const WRITABLE = `select current_setting('transaction_read_only') = 'off' as "isWritable"`;
/** A promotion starts a later timeline, whose number begins the name of each WAL file. */
const WITH_TIMELINE = `${WRITABLE}, left(pg_walfile_name(pg_current_wal_lsn()), 8) as timeline`;

export type ClientOptions = postgres.Options<Record<string, never>>;

/** Makes a client of one host. */
export type Connector = (options: ClientOptions) => postgres.Sql;

interface Writable {
  readonly connect: Connector;
  readonly timeline: string;
}

/**
 * Returns a connector for each host in the URL. Given all hosts, postgres.js would wait for a silent one on
 * every connection.
 */
export function connectorsOf(url: string): Connector[] {
  const { host: hosts, port: ports } = postgres(url).options;
  return hosts.map(
    (host, index) => (options) =>
      postgres(url, {
        host: [host],
        port: ports.slice(index, index + 1),
        // The value `read-write` would accept a hot standby, because it looks only at
        // `default_transaction_read_only`.
        target_session_attrs: 'primary',
        connect_timeout: CONNECT_SECONDS,
        backoff: () => 0.1,
        fetch_types: false,
        connection: { application_name: APPLICATION_NAME },
        onnotice: false,
        ...options,
      }),
  );
}

async function probeHost(connect: Connector, hasOtherHosts: boolean, signal: AbortSignal): Promise<Writable> {
  const client = connect({ max: 1, query_timeout: CONNECT_SECONDS });
  const end = (): Promise<void> => client.end({ timeout: 0 });
  signal.addEventListener('abort', end);
  try {
    const [{ isWritable, timeline = '' }] = await client.unsafe<[{ isWritable: boolean; timeline?: string }]>(
      hasOtherHosts ? WITH_TIMELINE : WRITABLE,
    );
    if (!isWritable) throw new Error('it is read-only');
    return { connect, timeline };
  } catch (error) {
    // This is how postgres.js says that a host does not have the session attributes.
    throw codeOf(error) === 'CONNECTION_DESTROYED' ? new Error('it is a standby') : error;
  } finally {
    signal.removeEventListener('abort', end);
    void end();
  }
}

/**
 * Asks every host at once, and picks the one that takes writes. If two do, it picks the one that was promoted
 * last.
 */
export async function findPrimary(connectors: readonly Connector[], signal: AbortSignal): Promise<Connector> {
  const answers = connectors.map((connect) => probeHost(connect, connectors.length > 1, signal));
  let best = await Promise.any(answers).catch(({ errors }: AggregateError) => {
    if (errors.length === 1) throw errors[0];
    const causes = errors.map((error, index) => `host ${index + 1}: ${describeError(error)}`);
    throw new Error(`no host takes writes (${causes.join('; ')})`);
  });
  const compared = answers.map(async (answer) => {
    const other = await answer;
    if (other.timeline > best.timeline) best = other;
  });
  await waitAtMost(OTHER_HOSTS_MILLISECONDS, Promise.allSettled(compared));
  return best.connect;
}
