import { readdirSync, readFileSync } from 'node:fs';

/** A pid is used again, but never with the same start time in one boot. */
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
  /** The real one, which a setuid program keeps. */
  readonly uid: number;
}

/** A file of a process, or null once it is gone or if it is not ours to read. */
export function readProcessFile(pid: number, file: string): string | null {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM'].includes((error as NodeJS.ErrnoException).code ?? ''))
      return null;
    throw error;
  }
}

/** Null if it is gone. A zombie is gone, unless only its first thread has ended. */
export function readProcess(pid: number): LiveProcess | null {
  const stat = readProcessFile(pid, 'stat');
  const uid = readProcessFile(pid, 'status')?.match(/^Uid:\s+(\d+)/m)?.[1];
  if (!stat || !uid) return null;
  // The name before these fields is the process's own choice, brackets and spaces included.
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

/** Signals that very process, and not a later one with its pid. One that is gone or not ours is left. */
export function signalProcess(target: ProcessId, signal: NodeJS.Signals): void {
  try {
    if (isAlive(target)) process.kill(target.pid, signal);
  } catch (error) {
    if (!['ESRCH', 'EPERM'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
}
