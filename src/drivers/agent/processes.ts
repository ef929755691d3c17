import { readdirSync, readFileSync } from 'node:fs';

/** Identifies a process. A pid can be reused, but never with the same start time in one boot. */
export interface ProcessId {
  readonly pid: number;
  /** Clock ticks from the boot to its start. */
  readonly startTicks: number;
}

export interface LiveProcess extends ProcessId {
  readonly parent: number;
  readonly session: number;
  /** The device number of its controlling terminal, or 0. */
  readonly terminal: number;
  /** The real uid, which a setuid program does not change. */
  readonly uid: number;
}

/** Reads a process's file in /proc. Returns null if the process is gone or the file may not be read. */
export function readProcessFile(pid: number, file: string): string | null {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM'].includes((error as NodeJS.ErrnoException).code ?? ''))
      return null;
    throw error;
  }
}

/**
 * Reads a process, or returns null if it is gone. A zombie counts as gone, unless other threads of it still
 * run.
 */
export function readProcess(pid: number): LiveProcess | null {
  const stat = readProcessFile(pid, 'stat');
  const uid = readProcessFile(pid, 'status')?.match(/^Uid:\s+(\d+)/m)?.[1];
  if (!stat || !uid) return null;
  // The name before these fields is chosen by the process, and may contain brackets and spaces.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const field = (numberInManual: number): number => Number(fields[numberInManual - 3]);
  if ((fields[0] === 'Z' || fields[0] === 'X') && field(20) <= 1) return null;
  return {
    pid,
    startTicks: field(22),
    parent: field(4),
    session: field(6),
    terminal: field(7),
    uid: Number(uid),
  };
}

export function listProcesses(): LiveProcess[] {
  return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) && readProcess(Number(name))) || []);
}

export function isAlive({ pid, startTicks }: ProcessId): boolean {
  return readProcess(pid)?.startTicks === startTicks;
}

/**
 * Signals exactly this process, and never a later one with its pid. It does nothing if the process is gone or
 * may not be signalled.
 */
export function signalProcess(target: ProcessId, signal: NodeJS.Signals): void {
  try {
    if (isAlive(target)) process.kill(target.pid, signal);
  } catch (error) {
    if (!['ESRCH', 'EPERM'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
}
