// Finds the host that takes writes, among those that a database URL lists.

import postgres from 'postgres';
import { codeOf, describeError } from '../failures.ts';
import { waitAtMost } from '../time-limits.ts';
import { readDatabaseUrl } from './url.ts';

export const APPLICATION_NAME = 'leasehold';
export const CONNECT_SECONDS = 5;
/** Once one host takes writes, the other hosts have this long to show that they have replaced it. */
const OTHER_HOSTS_MILLISECONDS = 250;

const WRITABLE = `select current_setting('transaction_read_only') = 'off' as "isWritable", pg_backend_pid() as pid`;
/** A promotion starts a later timeline, whose number begins the name of each WAL file. */
const WITH_TIMELINE = `${WRITABLE}, left(pg_walfile_name(pg_current_wal_lsn()), 8) as timeline`;

export type ClientOptions = postgres.Options<Record<string, never>>;

/** Makes a client of one host. */
export type Connector = (options: ClientOptions) => postgres.Sql;

interface Writable {
  readonly connect: Connector;
  readonly timeline: string;
}

/** One host of a URL, and the ways to reach it in the order in which to try them. */
export interface Host {
  readonly connectors: readonly Connector[];
  readonly choosesPrepare: boolean;
}

/**
 * Returns each host in the URL. Given all hosts, postgres.js would wait for a silent one on every connection.
 */
export function hostsOf(text: string): Host[] {
  const { url, tlsChoices, connectSeconds = CONNECT_SECONDS, choosesPrepare } = readDatabaseUrl(text);
  const { host: hosts, port: ports } = postgres(url).options;
  return hosts.map((host, index) => ({
    choosesPrepare,
    connectors: tlsChoices.map(
      (ssl) => (options) =>
        postgres(url, {
          host: [host],
          port: ports.slice(index, index + 1),
          ssl,
          // The value `read-write` would accept a hot standby, because it looks only at
          // `default_transaction_read_only`.
          target_session_attrs: 'primary',
          connect_timeout: connectSeconds,
          backoff: () => 0.1,
          fetch_types: false,
          connection: { application_name: APPLICATION_NAME },
          onnotice: false,
          ...options,
        }),
    ),
  }));
}

interface Answer {
  readonly isWritable: boolean;
  readonly timeline?: string;
  /** A pooler lends out a connection for one transaction, and a statement prepared on it stays behind. */
  readonly isPooled: boolean;
}

async function ask(connect: Connector, statement: string, signal: AbortSignal): Promise<Answer> {
  signal.throwIfAborted();
  const client = connect({ max: 1, query_timeout: CONNECT_SECONDS });
  const end = (): Promise<void> => client.end({ timeout: 0 });
  signal.addEventListener('abort', end);
  try {
    const rows = await client.unsafe<[Omit<Answer, 'isPooled'> & { pid: number }]>(statement);
    // A pooler greets each client with a process id of its own making.
    return { ...rows[0], isPooled: rows[0].pid !== rows.state.pid };
  } finally {
    signal.removeEventListener('abort', end);
    void end();
  }
}

/**
 * Matches the errors that the other choice about TLS may cure: no TLS on offer, a refusal by pg_hba.conf, or
 * a failed handshake, which on Cloudflare has no code. A wrong password is not sent again in the clear.
 */
const ABOUT_TLS = /^(SSL_NOT_SUPPORTED|28000|08P01|ERR_(SSL|TLS)_.*|EPROTO|CONNECTION_CLOSED|)$/;

async function probeHost(host: Host, hasOtherHosts: boolean, signal: AbortSignal): Promise<Writable> {
  const errors: unknown[] = [];
  for (const connect of host.connectors) {
    const answer = await ask(connect, hasOtherHosts ? WITH_TIMELINE : WRITABLE, signal).catch(
      (error: unknown) => {
        // This is how postgres.js says that a host does not have the session attributes.
        if (codeOf(error) === 'CONNECTION_DESTROYED') throw new Error('it is a standby');
        if (!ABOUT_TLS.test(codeOf(error))) throw error;
        errors.push(error);
      },
    );
    if (!answer) continue;
    if (!answer.isWritable) throw new Error('it is read-only');
    const unprepared = answer.isPooled && !host.choosesPrepare ? { prepare: false } : {};
    return { connect: (options) => connect({ ...unprepared, ...options }), timeline: answer.timeline ?? '' };
  }
  throw errors.find((error) => codeOf(error) !== 'SSL_NOT_SUPPORTED') ?? errors[0];
}

/**
 * Asks every host at once, and picks the one that takes writes. If two do, it picks the one that was promoted
 * last.
 */
export async function findPrimary(hosts: readonly Host[], signal: AbortSignal): Promise<Connector> {
  const answers = hosts.map((host) => probeHost(host, hosts.length > 1, signal));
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
