// `leasehold driver openstack`: the driver itself, `--check` and `--undo`.
import { EXIT, Exit, Failure } from '../../terminal/failure.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { type Log, messageOf, type Pass, warningOnce } from '../loop/backend.ts';
import { actingWith } from '../loop/reconciler.ts';
import { logTo, serveDriver, stateDirOf } from '../loop/serve.ts';
import { findingsOf, OpenStackBackend } from './backend.ts';
import { BareMetal } from './bare-metal/kind.ts';
import { DEFAULT_POOL, type OpenStackFlags } from './flags.ts';
import { Hypervisors } from './hypervisors/kind.ts';
import { AMQP_VARIABLE, amqpUrlOf, listenToNotifications } from './notifications.ts';
import { FloatingIps } from './pools/floating-ips.ts';
import { Volumes } from './pools/volumes.ts';
import type { CloudContext, ResourceKind } from './resource-kind.ts';
import { Cloud, fetchWith } from './rest/cloud.ts';
import { findCredentials } from './rest/credentials.ts';
import { hasStatus } from './rest/service.ts';

/** Returns the kinds of resource that the flags ask for. */
export function kindsOf(context: CloudContext, flags: OpenStackFlags): ResourceKind[] {
  return [
    new Hypervisors(context, flags),
    new BareMetal(context, flags.atEnd),
    new FloatingIps(context),
    new Volumes(context, flags.volumeLimit),
  ];
}

/** Refuses a wrong login at once. A driver outlasts a Keystone that is down, and a single run does not. */
async function requireLogin(cloud: Cloud, mayWait: boolean): Promise<void> {
  const token = await cloud.whoAmI().catch((error: unknown) => {
    if (hasStatus(error, 400, 401, 403))
      throw new Failure(
        'unauthenticated',
        `Keystone refuses the login: ${error.detail}\nCheck clouds.yaml, or the OS_* variables.`,
      );
    if (!mayWait || !hasStatus(error, 0, 500, 502, 503, 504))
      throw new Failure('unavailable', `${messageOf(error)}\nCheck the login’s auth_url.`);
  });
  if (token && !token.roles?.some(({ name }) => name.toLowerCase() === 'admin'))
    throw new Failure(
      'forbidden',
      `${token.user.name} is not an administrator of the cloud; give the driver a login with the role admin`,
    );
}

/** Logs each problem, or else `allClear`. A problem makes the command fail. */
function conclude(log: Log, problems: readonly string[], allClear: string): void {
  for (const problem of problems) log('warn', problem);
  if (problems.length > 0) throw new Exit(EXIT.failed);
  log('info', allClear);
}

async function undo(kinds: readonly ResourceKind[], act: Pass['act']): Promise<string[]> {
  const left: string[] = [];
  for (const kind of kinds)
    left.push(
      ...(await kind.undo(act).catch((error) => [`Cannot undo the ${kind.name} setup: ${messageOf(error)}`])),
    );
  return left;
}

export async function runOpenStack(terminal: Terminal, flags: OpenStackFlags): Promise<void> {
  const { pool = DEFAULT_POOL, enforce: isEnforcing = false, dryRun: isDryRun = false } = flags;
  const credentials = findCredentials(terminal.env, flags.osCloud);
  const cloud = new Cloud(credentials, fetchWith(credentials.tls, terminal.fetch));
  await requireLogin(cloud, !(flags.check || flags.undo || isDryRun));
  const log = logTo(terminal, flags);
  const context = {
    cloud,
    pool,
    stateDir: stateDirOf(terminal.env, 'openstack', flags.stateDir),
    warn: warningOnce(log),
  };
  if (flags.check) {
    const findings = await Promise.all(kindsOf(context, flags).map(findingsOf));
    return conclude(log, findings.flat(), 'The checks found no way past the leases');
  }
  if (flags.undo) {
    const left = await undo(kindsOf(context, flags), actingWith(log, isDryRun));
    return conclude(
      log,
      left,
      isDryRun ? 'Nothing was changed' : 'Nothing of the driver’s is left in the cloud',
    );
  }
  const amqpUrl = terminal.env[AMQP_VARIABLE] ? amqpUrlOf(terminal.env[AMQP_VARIABLE]) : undefined;
  // A dry run would take notifications away from a driver that is running.
  const listen =
    amqpUrl === undefined || isDryRun ? undefined : listenToNotifications.bind(null, amqpUrl, log);
  await serveDriver(terminal, 'openstack', flags, ({ client }) => {
    if (!isEnforcing) log('info', 'Observing: nothing in the cloud is changed without --enforce');
    return new OpenStackBackend(kindsOf({ ...context, client }, flags), { isEnforcing, log, listen });
  });
}
