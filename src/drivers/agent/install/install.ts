// The `leasehold agent install` and `leasehold agent uninstall` commands.
import type { Command } from 'commander';
import type { Client } from '../../../client/client.ts';
import { withClient } from '../../../terminal/connection.ts';
import { Failure, usageFailure } from '../../../terminal/failure.ts';
import { mapFrom } from '../../../terminal/flags.ts';
import { printerFor } from '../../../terminal/output.ts';
import { type Login, serverUrl } from '../../../terminal/saved-login.ts';
import {
  environmentFile,
  hasProgram,
  requireRootAndSystemd,
  restoreUnit,
  runSystem,
  SystemChange,
  systemNode,
  textOf,
  variablesIn,
} from '../../../terminal/system-change.ts';
import type { Environment, Terminal } from '../../../terminal/terminal.ts';
import { checkExemptNamesExist } from '../access/access.ts';
import {
  EXEMPT_GROUP,
  type Exemptions,
  exemptionsOf,
  findAccount,
  findEntry,
  isExempt,
} from '../accounts.ts';
import { type AgentFlags, hostName } from '../backend.ts';
import { confinementFiles } from '../confinement/host-files.ts';
import { accountsAtWork, checkConfinement, obstacleToConfinement, setConfinement } from './confinement.ts';
import { installLogins, planLogins, uninstallLogins } from './logins.ts';
import {
  flagsText,
  installService,
  programText,
  SETTINGS_FILE,
  STATE_DIR,
  UNIT,
  uninstallService,
} from './service.ts';

const BY_HAND = 'start "leasehold agent" with its own service manager, as docs/agent.md says';
const ADMIN_GROUPS = ['sudo', 'wheel', 'admin'];
const JOB_PROGRAMS = ['perl', 'setpriv', 'taskset'];

/** Returns the login from the environment, or else that of an earlier install. Root's own is never used. */
function agentLogin(env: Environment, saved: Environment): Login {
  const url = env.LEASEHOLD_URL || saved.LEASEHOLD_URL;
  const isSavedServer = url && saved.LEASEHOLD_URL && serverUrl(url) === serverUrl(saved.LEASEHOLD_URL);
  const token = env.LEASEHOLD_TOKEN?.trim() || (isSavedServer && saved.LEASEHOLD_TOKEN);
  if (url && token) return { url: serverUrl(url), token };
  throw new Failure(
    'unauthenticated',
    'The agent needs LEASEHOLD_URL and LEASEHOLD_TOKEN. "leasehold tokens create --driver NAME" prints a line that sets both.',
  );
}

/** Returns who is installing: the account that logged in and the one that ran sudo, which may differ. */
async function installers(env: Environment): Promise<Map<string, number>> {
  const found = new Map<string, number>();
  for (const key of [env.SUDO_UID, (await textOf('/proc/self/loginuid'))?.trim()]) {
    const [login, , uid] = key ? await findEntry('passwd', key) : [];
    if (login && Number(uid) !== 0) found.set(login, Number(uid));
  }
  return found;
}

async function membersOf(groups: readonly string[]): Promise<string[]> {
  const entries = await Promise.all(groups.map((group) => findEntry('group', group)));
  return entries.flatMap(([, , , members]) => (members ? members.split(',') : []));
}

async function uidsOf(logins: readonly string[]): Promise<number[]> {
  return (await Promise.all(logins.map(findAccount))).flatMap((account) => account?.uid ?? []);
}

/** Makes the exempt group, and puts the installers in it before anything can lock them out. */
async function exempt(change: SystemChange, logins: readonly string[]): Promise<void> {
  if ((await findEntry('group', EXEMPT_GROUP)).length === 0) {
    await change.run('groupadd', '--system', EXEMPT_GROUP);
    change.onUndo(() => runSystem('groupdel', EXEMPT_GROUP));
  }
  const members = await membersOf([EXEMPT_GROUP]);
  for (const login of logins) {
    if (!members.includes(login)) {
      await change.run('gpasswd', '--add', login, EXEMPT_GROUP);
      change.onUndo(() => runSystem('gpasswd', '--delete', login, EXEMPT_GROUP));
    }
    await change.check(`${login} is exempt, and can always log in`, async () => {
      if (!(await runSystem('id', '-Gn', '--', login)).split(' ').includes(EXEMPT_GROUP))
        throw new Error(`${login} does not show in the group ${EXEMPT_GROUP}; add --exempt-user ${login}`);
    });
  }
}

/** Returns what an administrator should know before people are kept out. */
async function enforcementNotes(isSpared: (uid: number) => Promise<boolean>): Promise<string[]> {
  const notes: string[] = [];
  const obstacle = obstacleToConfinement();
  if (obstacle) notes.push(`This host cannot keep people to their share, because ${obstacle}.`);
  const atWork = obstacle ? [] : await accountsAtWork(isSpared);
  if (atWork.length > 0) notes.push(`Logged in, and held to their leases from now on: ${atWork.join(', ')}.`);
  for (const login of new Set(await membersOf(ADMIN_GROUPS))) {
    const [uid] = await uidsOf([login]);
    if (uid !== undefined && !(await isSpared(uid)))
      notes.push(
        `${login} may use sudo, but will need a lease to log in. --exempt-user ${login} avoids that.`,
      );
  }
  return notes;
}

async function requireDriver(client: Client): Promise<void> {
  if ((await client.me()).driver === undefined)
    throw new Failure(
      'forbidden',
      'This token is not a driver’s, and a host must hold no other; make one with "leasehold tokens create --driver NAME"',
    );
}

function checkFlags({ stateDir, label }: AgentFlags, words: readonly string[]): void {
  if (stateDir !== undefined)
    throw usageFailure(`--state-dir: an installed agent keeps its state in ${STATE_DIR}; leave it out`);
  if (words.some((word) => /\p{Cc}/u.test(word)))
    throw usageFailure('A flag has a line break or another control character; remove it');
  mapFrom(label);
}

/** Returns the uids that are exempt by name or by group, with those of the installers. */
async function exemptUids({ users, groups }: Exemptions, others: Iterable<number>): Promise<number[]> {
  return [...new Set([0, ...others, ...(await uidsOf([...users, ...(await membersOf(groups))]))])];
}

/** Sets this host up. `words` are the flags to start the agent with, as they were typed. */
export async function installAgent(terminal: Terminal, command: Command, words: string[]): Promise<void> {
  const flags: AgentFlags = command.optsWithGlobals();
  const { enforce: isEnforcing = false } = flags;
  checkFlags(flags, words);
  requireRootAndSystemd(BY_HAND);
  await checkExemptNamesExist(flags);
  const saved = variablesIn(await textOf(SETTINGS_FILE));
  const login = agentLogin(terminal.env, saved);
  const settings = environmentFile({
    ...saved,
    LEASEHOLD_URL: login.url,
    LEASEHOLD_TOKEN: login.token,
    NODE_EXTRA_CA_CERTS: saved.NODE_EXTRA_CA_CERTS ?? terminal.env.NODE_EXTRA_CA_CERTS,
    AGENT_FLAGS: flagsText(words),
  });
  const name = hostName(flags.name);
  const service = { node: await systemNode(), program: await programText(), settings, hostName: name };
  const exemptions = exemptionsOf(flags.exemptUser, flags.exemptGroup);
  const people = isEnforcing ? await installers(terminal.env) : new Map<string, number>();
  const uids = await exemptUids(exemptions, people.values());
  const logins = await planLogins(isEnforcing, exemptions);
  const isConfining = isEnforcing && obstacleToConfinement() === null;
  const notes = [
    ...(logins?.notes ?? ['This host has no sshd, so it only runs jobs.']),
    ...JOB_PROGRAMS.filter((each) => !hasProgram(each)).map((each) => `Jobs need ${each}; install it.`),
    ...(isEnforcing
      ? await enforcementNotes(async (uid) => uids.includes(uid) || isExempt(exemptions, uid))
      : []),
  ];
  if (saved.AGENT_FLAGS && saved.AGENT_FLAGS !== flagsText(words))
    notes.push(`These flags replace the earlier ones, which were: ${saved.AGENT_FLAGS}`);

  const change = new SystemChange(printerFor(terminal, command), flags.dryRun ?? false);
  await withClient(terminal, command, login, async (client) => {
    await requireDriver(client);
    for (const note of notes) change.say(`note   ${note}`);
    await change.apply(async () => {
      change.onUndo(() => restoreUnit(UNIT));
      await exempt(change, [...people.keys()]);
      const restartsLogind = await setConfinement(change, isConfining ? confinementFiles(uids) : []);
      // Logins are changed last, once an agent runs that can let holders in.
      await installService(change, { ...service, client });
      if (restartsLogind) await change.run('systemctl', 'try-restart', 'systemd-logind.service');
      if (isConfining)
        await change.check('an account with no lease reaches no GPU', () => checkConfinement(uids));
      if (logins) await installLogins(change, logins, login.url);
    });
  });
  const always = [...new Set(['root', ...people.keys(), ...exemptions.users])].join(', ');
  change.finish([
    isEnforcing
      ? `${name} now enforces leases. These can always log in: ${always}, and the group ${EXEMPT_GROUP}.`
      : `${name} now runs jobs, and observes leases. To keep others out, install again with --enforce.`,
    'For its log, run "journalctl -u leasehold-agent". To undo this, run "sudo leasehold agent uninstall".',
  ]);
}

export async function uninstallAgent(terminal: Terminal, command: Command, words: string[]): Promise<void> {
  if (words.length > 0) throw usageFailure(`${words[0]} is for the agent; uninstall takes only --dry-run`);
  requireRootAndSystemd('there is nothing to uninstall');
  const change = new SystemChange(printerFor(terminal, command), command.optsWithGlobals().dryRun ?? false);
  await change.apply(async () => {
    change.onUndo(() => restoreUnit(UNIT));
    await uninstallLogins(change);
    await uninstallService(change);
    const restartsLogind = await setConfinement(change, []);
    await change.run('systemctl', 'daemon-reload');
    if (restartsLogind) await change.run('systemctl', 'try-restart', 'systemd-logind.service');
  });
  change.finish([
    `The agent is removed, and everyone logs in as before. Accounts, running jobs and ${STATE_DIR} are left.`,
    'The calendar still lists this host. "leasehold providers remove NAME" takes it out.',
  ]);
}
