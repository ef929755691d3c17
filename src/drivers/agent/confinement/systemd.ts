// Turns limits into the properties of a systemd unit, and finds out whether this host enforces them.
import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../../loop/backend.ts';
import { COMMON_DEVICES, DEFAULT_SLICE_FILE, VISITOR } from './host-files.ts';

export const CGROUP_ROOT = '/sys/fs/cgroup';
export const USER_SLICES = `${CGROUP_ROOT}/user.slice`;
/** Systemd keeps the properties that were set at run time here. A reboot empties it. */
export const RUNTIME_UNITS = '/run/systemd/system.control';
export const NVIDIA_MAJOR = 195;
const TIMEOUT_MS = 60_000;

/**
 * What CUDA needs besides a GPU: nvidiactl, nvidia-modeset, and classes whose majors change. None of them gives
 * the use of a GPU. The classes `char-nvidia` and `char-nvidia-frontend` would give every GPU.
 */
const CUDA_DEVICES = [
  `/dev/char/${NVIDIA_MAJOR}:255`,
  `/dev/char/${NVIDIA_MAJOR}:254`,
  'char-nvidia-uvm',
  'char-nvidia-nvlink',
  'char-nvidia-nvswitch',
];

/** Returns the uids for which a folder has a `user-UID.slice` or its drop-ins. */
export function uidsIn(folder: string): number[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.flatMap((name) => /^user-(\d+)\.slice/.exec(name)?.[1] ?? []).map(Number);
}

export async function output(program: string, ...args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { timeout: TIMEOUT_MS })).stdout;
  } catch (error) {
    const { stderr } = error as { stderr?: string };
    throw new Error(`${program} failed: ${stderr?.trim() || messageOf(error)}`);
  }
}

export async function systemctl(...args: string[]): Promise<void> {
  await output('systemctl', ...args);
}

/** Changes a unit's properties until the next boot. The unit need not be running. */
export function setProperties(unit: string, properties: readonly string[]): Promise<void> {
  return systemctl('set-property', '--runtime', unit, ...properties);
}

/** Returns the start of a command line, which runs the rest in a new scope. The pid stays the same. */
export function inScope(flags: readonly string[], properties: readonly string[]): string[] {
  const settings = properties.map((property) => `--property=${property}`);
  return ['systemd-run', '--quiet', '--scope', '--collect', ...flags, ...settings];
}

/** Loads NVIDIA's module for unified memory. Systemd can allow a class of devices only once it exists. */
export async function loadCudaDevices(): Promise<void> {
  if (!existsSync('/dev/nvidia-uvm')) await output('nvidia-modprobe', '-u', '-c', '0').catch(() => {});
}

/** What systemd can do for the agent on this host. */
export interface Support {
  /** The properties that every job's scope has, or null if jobs cannot have scopes. */
  readonly scopeProperties: readonly string[] | null;
  /** Why nobody can be confined here, or null if they can. */
  readonly obstacle: string | null;
}

export const NO_SYSTEMD: Support = { scopeProperties: null, obstacle: 'it does not run systemd' };

/**
 * Tries a scope that may not open /dev/zero. In a container, systemd accepts a device policy that the kernel does
 * not enforce, so only a refusal proves it.
 */
export async function findSupport(): Promise<Support> {
  const without = (obstacle: string): Support => ({ scopeProperties: null, obstacle });
  if (!existsSync('/run/systemd/system')) return NO_SYSTEMD;
  if (process.geteuid?.() !== 0) return without('the agent is not root');
  const controllers = await readFile(`${CGROUP_ROOT}/cgroup.controllers`, 'utf8').catch(() => null);
  if (controllers === null) return without('it does not use cgroup v2');
  // A job is stopped before the network disks that it may save to.
  const always = ['After=remote-fs.target', 'TasksMax=33%'];
  let failure: unknown;
  // Before version 253, a scope may have no OOMPolicy. It then outlives an OOM kill anyway.
  for (const scopeProperties of [[...always, 'OOMPolicy=continue'], always]) {
    const [program = '', ...flags] = inScope(
      [],
      [...scopeProperties, 'DevicePolicy=strict', 'DeviceAllow=/dev/null'],
    );
    try {
      const answer = await output(program, ...flags, '/bin/sh', '-c', 'true </dev/zero || echo refused');
      const missing = ['cpuset', 'cpu', 'memory'].find((name) => !controllers.split(/\s/).includes(name));
      if (missing) return { scopeProperties, obstacle: `its kernel has no ${missing} controller` };
      return { scopeProperties, obstacle: answer ? null : 'its systemd cannot restrict devices' };
    } catch (error) {
      failure = error;
    }
  }
  return without(messageOf(failure));
}

/** What the drop-ins give to an account that has no lease. A site may have added files of its own. */
export interface Defaults {
  /** The values of `DeviceAllow=`. */
  readonly devices: readonly string[];
  readonly cpuQuota: string;
  readonly memoryMax: string;
}

export async function readDefaults(folder = dirname(DEFAULT_SLICE_FILE)): Promise<Defaults> {
  const names = (await readdir(folder).catch(() => [])).filter((name) => name.endsWith('.conf')).sort();
  const text = (await Promise.all(names.map((name) => readFile(join(folder, name), 'utf8')))).join('\n');
  const valuesOf = (key: string): string[] =>
    Array.from(text.matchAll(new RegExp(`^[ \\t]*${key}[ \\t]*=(.*)`, 'gm')), ([, value = '']) =>
      value.trim(),
    );
  const devices = valuesOf('DeviceAllow');
  return {
    // An empty value clears the list.
    devices:
      devices.length > 0
        ? devices.slice(devices.lastIndexOf('') + 1)
        : COMMON_DEVICES.map((device) => `${device} rw`),
    cpuQuota: valuesOf('CPUQuota').at(-1) ?? `${VISITOR.cpuPercent}%`,
    memoryMax: valuesOf('MemoryMax').at(-1) ?? `${VISITOR.memoryBytes}`,
  };
}

/** A null stands for no limit. */
export interface Limits {
  /** The minors of the GPUs that may be opened. */
  readonly minors: readonly number[];
  readonly cpus: readonly number[];
  /** The share of those CPUs' time, where 100 is one CPU. */
  readonly cpuPercent: number | null;
  /** The kernel's NUMA nodes that memory may come from. */
  readonly nodes: readonly number[];
  readonly memoryBytes: number | null;
}

export function memoryProperties(bytes: number | null): string[] {
  return [`MemoryMax=${bytes ?? 'infinity'}`, `MemorySwapMax=${bytes === null ? 'infinity' : 0}`];
}

/**
 * Returns every property that the limits decide, so that nothing of earlier limits stays. A GPU is named by its
 * number, which works even before its file in /dev exists.
 */
export function propertiesOf(limits: Limits, { devices }: Defaults): string[] {
  const gpus = limits.minors.map((minor) => `/dev/char/${NVIDIA_MAJOR}:${minor}`);
  const own = gpus.length > 0 ? [...gpus, ...CUDA_DEVICES].map((device) => `${device} rw`) : [];
  return [
    'DevicePolicy=closed',
    // The empty value clears the list, the drop-ins' entries too. Other values add to it.
    ...['', ...devices, ...own].map((device) => `DeviceAllow=${device}`),
    // An empty list would leave a running unit on its old CPUs or nodes, so these always have values.
    `AllowedCPUs=${limits.cpus.join(',')}`,
    `AllowedMemoryNodes=${limits.nodes.join(',')}`,
    `CPUQuota=${limits.cpuPercent === null ? '' : `${limits.cpuPercent}%`}`,
    ...memoryProperties(limits.memoryBytes),
  ];
}
