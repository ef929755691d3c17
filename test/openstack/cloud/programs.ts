import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { HOSTS, IRONIC_HOST, type Layout, PASSWORD, REGION, urlOf } from './layout.ts';
import { databaseUrl } from './settings.ts';

const HERE = fileURLToPath(new URL('.', import.meta.url));
/** Debian's, which is the one that sees its python3-* packages. */
const PYTHON = '/usr/bin/python3';

/** The command line of everything that runs in the cloud, by name. Names that end in `-setup` run once and exit. */
function commandsOf(layout: Layout): Record<string, string[]> {
  const { folder, ports } = layout;
  const { uid, gid, username } = userInfo();
  const config = (name: string) => ['--config-file', join(folder, `${name}.conf`)];
  const python = (module: string, settings: string, ...runs: string[]) => [
    ...[PYTHON, join(HERE, 'commands.py'), module],
    ...(runs.length > 0 ? runs : ['']).flatMap((run, at) => [
      ...(at > 0 ? ['then'] : []),
      ...config(settings),
      ...run.split(' ').filter(Boolean),
    ]),
  ];
  const rows = (service: string, database: string) => [
    ...[PYTHON, join(HERE, 'rows.py'), service, databaseUrl(layout, database)],
    ...[...HOSTS, IRONIC_HOST],
  ];
  const listen = (port: number) => ['--host', '127.0.0.1', '--port', `${port}`, '--'];
  const keystone = urlOf(layout, 'identity');
  return {
    mariadb: [
      ...['/usr/sbin/mariadbd', '--no-defaults', '--skip-grant-tables', '--skip-name-resolve'],
      ...[`--user=${username}`, '--bind-address=127.0.0.1', `--port=${ports.mariadb}`],
      ...[
        `--datadir=${folder}/mariadb`,
        `--socket=${folder}/mariadb.sock`,
        `--init-file=${folder}/databases.sql`,
      ],
      ...['--debug-no-sync', '--innodb-flush-log-at-trx-commit=0', '--innodb-flush-method=nosync'],
      ...['--innodb-file-per-table=0', '--innodb-doublewrite=0', '--innodb-stats-persistent=0'],
      ...['--character-set-server=utf8mb3', '--max-connections=500'],
    ],
    epmd: ['epmd', '-address', '127.0.0.1', '-port', `${ports.epmd}`],
    rabbitmq: ['/usr/lib/rabbitmq/bin/rabbitmq-server'],
    'keystone-setup': python(
      'keystone.cmd.manage',
      'keystone',
      'db_sync',
      `fernet_setup --keystone-user ${uid} --keystone-group ${gid}`,
      `bootstrap --bootstrap-password ${PASSWORD} --bootstrap-region-id ${REGION} --bootstrap-public-url ${keystone} --bootstrap-internal-url ${keystone} --bootstrap-admin-url ${keystone}`,
    ),
    keystone: ['keystone-wsgi-public', ...listen(ports.identity), ...config('keystone')],
    placement: ['placement-api', ...listen(ports.placement)],
    'glance-setup': python('glance.cmd.manage', 'glance', 'db_sync'),
    glance: python('glance.cmd.api', 'glance'),
    'neutron-setup': rows('neutron', 'neutron'),
    neutron: python('neutron.cmd.eventlet.server', 'neutron'),
    'nova-setup': python(
      'nova.cmd.manage',
      'nova',
      'api_db sync',
      'cell_v2 map_cell0',
      'cell_v2 create_cell --name cell1',
      'db sync',
    ),
    'nova-hosts-setup': rows('nova', 'nova_api'),
    'nova-api': python('nova.cmd.api_os_compute', 'nova'),
    'nova-conductor': python('nova.cmd.conductor', 'nova'),
    'nova-scheduler': python('nova.cmd.scheduler', 'nova'),
    ...Object.fromEntries(
      [...HOSTS, IRONIC_HOST].map((host) => [host, [...python('nova.cmd.compute', 'nova'), ...config(host)]]),
    ),
    'ironic-setup': python('ironic.cmd.dbsync', 'ironic', 'create_schema'),
    ironic: python('ironic.cmd.singleprocess', 'ironic'),
    'cinder-setup': python('cinder.cmd.manage', 'cinder', 'db sync'),
    'cinder-api': python('cinder.cmd.api', 'cinder'),
    'cinder-scheduler': python('cinder.cmd.scheduler', 'cinder'),
    'cinder-volume': python('cinder.cmd.volume', 'cinder'),
    'heat-setup': python('heat.cmd.manage', 'heat', 'db_sync'),
    'heat-api': python('heat.cmd.api', 'heat'),
    'heat-engine': python('heat.cmd.engine', 'heat'),
  };
}

/** Nothing is inherited, so that no proxy or real cloud of the person who runs the tests is used. */
function environmentOf({ folder, ports }: Layout) {
  return {
    PATH: '/usr/bin:/bin:/usr/sbin',
    HOME: folder,
    LANG: 'C.UTF-8',
    PYTHONPATH: HERE,
    PYTHONDONTWRITEBYTECODE: '1',
    PYTHONWARNINGS: 'ignore',
    OPENBLAS_NUM_THREADS: '1',
    EVENTLET_NO_GREENDNS: 'yes',
    OS_PLACEMENT_CONFIG_DIR: folder,
    ERL_EPMD_ADDRESS: '127.0.0.1',
    ERL_EPMD_PORT: `${ports.epmd}`,
    RABBITMQ_NODENAME: 'cloud@localhost',
    RABBITMQ_DIST_PORT: `${ports.erlang}`,
    RABBITMQ_CONFIG_FILE: join(folder, 'rabbitmq.conf'),
    RABBITMQ_CONF_ENV_FILE: join(folder, 'rabbitmq-env.conf'),
    RABBITMQ_ENABLED_PLUGINS_FILE: join(folder, 'rabbitmq-plugins'),
    RABBITMQ_MNESIA_BASE: join(folder, 'rabbitmq'),
    RABBITMQ_LOG_BASE: join(folder, 'logs'),
    // Erlang's schedulers would otherwise spin while they wait.
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: '+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none',
  };
}

const logOf = (folder: string, name: string) => join(folder, 'logs', `${name}.log`);
const pidFile = (folder: string, name: string) => join(folder, 'pids', name);

/** Starts a program in a process group of its own. The promise rejects, with its log, if it fails. */
export async function launch(layout: Layout, name: string): Promise<void> {
  const { folder } = layout;
  const [program, ...args] = commandsOf(layout)[name]!;
  const log = openSync(logOf(folder, name), 'a');
  const env = environmentOf(layout);
  const child = spawn(program!, args, { cwd: folder, env, detached: true, stdio: ['ignore', log, log] });
  closeSync(log);
  if (child.pid) writeFileSync(pidFile(folder, name), `${child.pid}`);
  // A cloud that is kept outlives the process that started it.
  if (!name.endsWith('-setup')) child.unref();
  const [code] = await once(child, 'exit');
  if (code) throw new Error(`${name} failed:\n${readFileSync(logOf(folder, name), 'utf8').slice(-3000)}`);
}

/** Whether a process is still this cloud's. Its id may have gone to another since the cloud was started. */
function runsIn(folder: string, pid: number) {
  try {
    return readlinkSync(`/proc/${pid}/cwd`).startsWith(folder);
  } catch {
    return false;
  }
}

export async function kill(folder: string, name: string) {
  const pid = Number(readFileSync(pidFile(folder, name), 'utf8'));
  if (runsIn(folder, pid)) process.kill(-pid, 'SIGKILL');
  while (runsIn(folder, pid)) await sleep(20);
}

/** Stops every program of a cloud, and removes its folder. */
export async function stopCloud(folder: string) {
  await Promise.all(readdirSync(join(folder, 'pids')).map((name) => kill(folder, name)));
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
