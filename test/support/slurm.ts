import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { freePort } from './ports.ts';

const READY_WITHIN_MS = 30_000;
const execute = promisify(execFile);

/** The one node that has a slurmd, and so runs jobs. */
export const REAL_NODE = 'real';

function configuration(folder: string, ports: number[], fakeNodes: number, settings: string[]) {
  const { username } = userInfo();
  return `
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=${ports[0]}
SlurmdPort=${ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=${username}
SlurmdUser=${username}
AuthInfo=socket=${folder}/munge.socket
StateSaveLocation=${folder}/state
SlurmdSpoolDir=${folder}/spool
SlurmctldPidFile=${folder}/slurmctld.pid
SlurmdPidFile=${folder}/slurmd.pid
SlurmctldLogFile=${folder}/slurmctld.log
SlurmdLogFile=${folder}/slurmd.log
MailProg=/bin/true
MessageTimeout=3
KillWait=1
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,sched_min_interval=0,batch_sched_delay=0,bf_interval=1
ReturnToService=2
SuspendProgram=/bin/true
ResumeProgram=/bin/true
SuspendTime=600
PrivateData=cloud
${settings.join('\n')}
NodeName=${REAL_NODE} NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=1024
NodeName=DEFAULT State=CLOUD CPUs=8 RealMemory=4096
${Array.from({ length: fakeNodes }, (_, index) => `NodeName=fake${index + 1} NodeAddr=127.0.0.1`).join('\n')}
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
`;
}

async function until(what: string, isSo: () => boolean | Promise<boolean>) {
  const deadline = Date.now() + READY_WITHIN_MS;
  while (!(await isSo())) {
    if (Date.now() > deadline) throw new Error(`${what} did not start`);
    await sleep(50);
  }
}

async function end(daemon: ChildProcess, signal: NodeJS.Signals) {
  if (daemon.kill(signal)) await once(daemon, 'exit');
}

/**
 * Starts a real munged, slurmctld and slurmd on loopback, in a scratch folder. The nodes `fake1`, `fake2` and so
 * on can be reserved, and run nothing. `settings` are more lines for slurm.conf.
 */
export async function startSlurm({ fakeNodes = 3, settings = [] as string[] } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'leasehold-slurm-'));
  const inFolder = (name: string) => join(folder, name);
  const env = { PATH: `${process.env.PATH}:/usr/sbin`, SLURM_CONF: inFolder('slurm.conf'), TZ: 'UTC' };
  const daemons = new Map<string, ChildProcess>();

  /** Runs one of Slurm's programs against this cluster, and gives what it printed. */
  const run = async (program: string, ...args: string[]) =>
    (await execute(program, args, { env, cwd: folder, maxBuffer: 2 ** 28 })).stdout.trim();

  async function launch(program: string, ...args: string[]) {
    // The controller's clock is in another zone than its clients', as it may be anywhere.
    const daemon = spawn(program, args, { env: { ...env, TZ: 'EST5' }, cwd: folder, stdio: 'ignore' });
    await once(daemon, 'spawn').catch((cause) => {
      throw new Error(`These tests need Debian's slurmctld, slurmd, slurm-client and munge`, { cause });
    });
    daemons.set(program, daemon);
  }

  async function startController() {
    await launch('slurmctld', '-D');
    await until('slurmctld', async () => (await run('scontrol', 'ping').catch(String)).endsWith('UP'));
  }

  async function stop() {
    for (const daemon of [...daemons.values()].reverse()) await end(daemon, 'SIGKILL');
    rmSync(folder, { recursive: true, force: true });
  }

  chmodSync(folder, 0o755);
  for (const name of ['state', 'spool']) mkdirSync(inFolder(name));
  writeFileSync(inFolder('munge.key'), randomBytes(64), { mode: 0o600 });
  writeFileSync(
    env.SLURM_CONF,
    configuration(folder, [await freePort(), await freePort()], fakeNodes, settings),
  );
  try {
    const files = ['key', 'pid', 'seed', 'log'].map((kind) => `--${kind}-file=${inFolder(`munge.${kind}`)}`);
    await launch('munged', '--foreground', `--socket=${inFolder('munge.socket')}`, ...files);
    await until('munged', () => existsSync(inFolder('munge.socket')));
    await startController();
    await launch('slurmd', '-D', '-N', REAL_NODE);
    await until('slurmd', async () => /State=IDLE /.test(await run('scontrol', 'show', 'node', REAL_NODE)));
  } catch (error) {
    await stop();
    throw error;
  }

  return {
    /** What points Slurm's programs at this cluster. */
    env,
    run,
    /** SIGKILL loses what it has not saved; `startController` brings it back. */
    stopController: (signal: NodeJS.Signals = 'SIGTERM') => end(daemons.get('slurmctld')!, signal),
    startController,
    /** Let its jobs end first: one that still runs leaves its slurmstepd behind. */
    stop,
  };
}
