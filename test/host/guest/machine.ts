// Boots the guest under QEMU's software emulation, which needs no KVM.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../../support/ports.ts';
import { makeDisk } from './image.ts';

/** The guest reaches this one address, which leads to the tests' server. */
const SERVER_IN_GUEST = '10.0.2.100:8080';
export const URL_IN_GUEST = `http://${SERVER_IN_GUEST}`;

const KERNEL_LINE = `root=/dev/nvme0n1 rw console=ttyS0 quiet panic=-1 mitigations=off norandmaps nokaslr
  init_on_alloc=0 cryptomgr.notests`.replace(/\s+/g, ' ');

export interface Machine {
  /** Holds the disk, `console.log`, the key that every account accepts, and an `ssh_config` for the host `gpu1`. */
  folder: string;
  sshPort: number;
  /** The port of this machine that the guest knows as `URL_IN_GUEST`. */
  serverPort: number;
}

function qemuArguments({ folder, sshPort, serverPort }: Machine, disk: string, kernel: string): string[] {
  const cell = (id: number, cpus: string) => [
    ['-object', `memory-backend-ram,id=m${id},size=1G`],
    ['-numa', `node,nodeid=${id},cpus=${cpus},memdev=m${id}`],
  ];
  const network = [
    'user,id=n,restrict=on,ipv6=off',
    `hostfwd=tcp:127.0.0.1:${sshPort}-:22`,
    `guestfwd=tcp:${SERVER_IN_GUEST}-cmd:socat - TCP:127.0.0.1:${serverPort}`,
  ];
  return [
    // One thread costs less than one for each CPU, and Node has crashed under several.
    ['-accel', 'tcg,thread=single', '-machine', 'q35', '-cpu', 'qemu64', '-nodefaults', '-display', 'none'],
    ['-smp', '4,sockets=2,cores=2', '-m', '2G', ...cell(0, '0-1').flat(), ...cell(1, '2-3').flat()],
    ['-kernel', kernel, '-append', KERNEL_LINE, '-device', 'virtio-rng-pci'],
    ['-drive', `file=${disk},format=raw,if=none,id=d,cache=unsafe`, '-device', 'nvme,drive=d,serial=d'],
    ['-netdev', network.join(','), '-device', 'virtio-net-pci,netdev=n,romfile='],
    ['-serial', `file:${folder}/console.log`, '-monitor', `unix:${folder}/monitor,server,nowait`],
    ['-daemonize', '-pidfile', `${folder}/pid`],
  ].flat();
}

function sshConfig({ folder, sshPort }: Machine): string {
  return `Host gpu1
  HostName 127.0.0.1
  Port ${sshPort}
  IdentityFile ${folder}/key
  IdentitiesOnly yes
  BatchMode yes
  StrictHostKeyChecking no
  UserKnownHostsFile /dev/null
  LogLevel ERROR
  KexAlgorithms curve25519-sha256
  ConnectTimeout 60
`;
}

/** Gives QEMU a command, such as `stop`, `cont` or `quit`. It throws if no guest runs in the folder. */
export function tell(folder: string, command: string): void {
  execFileSync('socat', ['-', `UNIX-CONNECT:${folder}/monitor`], { input: `${command}\n`, stdio: 'pipe' });
}

/** Starts a new guest in an empty folder. It returns before the guest has booted. */
export async function start(folder: string): Promise<Machine> {
  mkdirSync(folder, { recursive: true });
  const machine = { folder, sshPort: await freePort(), serverPort: await freePort() };
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', 'tests', '-f', join(folder, 'key')]);
  const { disk, kernel } = makeDisk(folder, readFileSync(join(folder, 'key.pub'), 'utf8'));
  writeFileSync(join(folder, 'ssh_config'), sshConfig(machine));
  execFileSync('qemu-system-x86_64', qemuArguments(machine, disk, kernel), { stdio: 'inherit' });
  writeFileSync(join(folder, 'machine.json'), JSON.stringify(machine));
  return machine;
}

/** Wakes the guest that an earlier run left paused in the folder, or returns null if there is none. */
export function resume(folder: string): Machine | null {
  if (!existsSync(join(folder, 'monitor'))) return null;
  tell(folder, 'cont');
  return JSON.parse(readFileSync(join(folder, 'machine.json'), 'utf8'));
}

export function destroy(folder: string): void {
  if (existsSync(join(folder, 'monitor'))) tell(folder, 'quit');
  rmSync(folder, { recursive: true, force: true });
}
