// Reads a database URL as libpq does. By itself, postgres.js would send the options that it does not know to
// the server, as settings.

import postgres from 'postgres';

/** Whether to ask for TLS. Undefined leaves that to the driver, which reads the same URL. */
export type TlsChoice = 'require' | false | undefined;

export interface DatabaseUrl {
  /** The URL with only those options that postgres.js or the server understands. */
  readonly url: string;
  /** The ways to connect, in the order in which to try them. */
  readonly tlsChoices: readonly TlsChoice[];
  readonly connectSeconds: number | undefined;
  /** Whether the operator has chosen for or against prepared statements. */
  readonly choosesPrepare: boolean;
}

const ANY = /^/;
const NONE = /^$/;

/**
 * libpq's options that postgres.js lacks. Each has the values that ask for nothing more than Leasehold does
 * anyway, and the remedy for any other value. A value that asks for more protection is never dropped.
 */
const NOT_IN_DRIVER = new Map<string, readonly [harmless: RegExp, remedy?: string]>([
  ['client_encoding', [/^(auto|unicode|utf-?8)$/i, 'Leasehold speaks only UTF8']],
  ['fallback_application_name', [ANY]],
  ['gssdelegation', [ANY]],
  ['gssencmode', [/^(disable|prefer)$/, 'encrypt with sslmode=require']],
  ['gsslib', [ANY]],
  ['keepalives_count', [ANY]],
  ['keepalives_interval', [ANY]],
  ['krbsrvname', [ANY]],
  ['load_balance_hosts', [ANY]],
  ['max_protocol_version', [ANY]],
  ['min_protocol_version', [/^3\.0$/]],
  ['passfile', [NONE, 'name the file in PGPASSFILE']],
  ['replication', [/^(0|false|no|off)$/]],
  ['requirepeer', [NONE]],
  ['service', [NONE, 'write its host, user and database in the URL']],
  ['ssl_max_protocol_version', [/^(TLSv1\.3)?$/i, 'set NODE_OPTIONS=--tls-max-v1.2']],
  ['ssl_min_protocol_version', [/^(TLSv1(\.[12])?)?$/i, 'set NODE_OPTIONS=--tls-min-v1.3']],
  ['sslcertmode', [/^allow$/]],
  ['sslcompression', [ANY]],
  ['sslcrl', [NONE]],
  ['sslcrldir', [NONE]],
  ['sslpassword', [NONE, 'give sslkey a key with no passphrase']],
  ['sslsni', [/^1$/]],
]);

const SSL_MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
const CERTIFICATE_OPTIONS = ['sslrootcert', 'sslcert', 'sslkey'];

/** An error never repeats the value, which may be a secret. */
function dropUnknownOptions(options: Map<string, string>): void {
  for (const [name, value] of options) {
    const [harmless, remedy] = NOT_IN_DRIVER.get(name) ?? [];
    if (!harmless) continue;
    if (!harmless.test(value))
      throw new Error(`Leasehold cannot do what its option ${name} asks (${remedy ?? 'leave it out'})`);
    options.delete(name);
  }
}

/** Gives the options that postgres.js has under another name their names there. */
function renameOptions(options: Map<string, string>, base: string): void {
  const take = (name: string): string | undefined => {
    const value = options.get(name);
    options.delete(name);
    return value;
  };
  const [idleSeconds, address] = [take('keepalives_idle'), take('hostaddr')];
  if (Number(idleSeconds) > 0) options.set('keep_alive', `${idleSeconds}`);
  if (take('keepalives') === '0') options.set('keep_alive', '0');
  if (take('requiressl') === '1' && !options.has('sslmode')) options.set('sslmode', 'require');
  // This option is Prisma's, and the URLs that hosted databases hand out often have it.
  if (take('pgbouncer') === 'true' && !options.has('prepare')) options.set('prepare', 'false');
  if (!address) return;
  if (options.get('sslmode') === 'verify-full')
    throw new Error('Leasehold cannot verify a name at another address (leave out hostaddr)');
  options.set('host', address);
  // Given a host as an option, postgres.js forgets the ports that stand before the path.
  if (!options.has('port')) options.set('port', postgres(base).options.port.join());
}

function tlsChoicesOf(options: ReadonlyMap<string, string>): TlsChoice[] {
  const mode = options.get('sslmode');
  if (mode !== undefined && !SSL_MODES.includes(mode))
    throw new Error(`its sslmode must be one of ${SSL_MODES.join(', ')}`);
  if (CERTIFICATE_OPTIONS.some((name) => options.has(name))) return [undefined];
  const { PGSSLMODE, PGSSL } = process.env;
  const chosen = mode ?? options.get('ssl') ?? (PGSSLMODE || PGSSL || 'prefer');
  if (chosen === 'prefer') return ['require', false];
  return chosen === 'allow' ? [false, 'require'] : [undefined];
}

export function readDatabaseUrl(text: string): DatabaseUrl {
  // `URL` cannot parse a list of hosts.
  const [, base = text, query] = /^([^?]*)\?(.*)$/s.exec(text) ?? [];
  const options = new Map(new URLSearchParams(query));
  dropUnknownOptions(options);
  renameOptions(options, base);
  const connectSeconds = Number(options.get('connect_timeout'));
  return {
    url: `${base}?${new URLSearchParams([...options])}`,
    tlsChoices: tlsChoicesOf(options),
    connectSeconds: connectSeconds > 0 ? connectSeconds : undefined,
    choosesPrepare: options.has('prepare'),
  };
}
