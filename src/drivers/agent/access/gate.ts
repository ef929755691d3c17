import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writePrivately } from '../../../terminal/files.ts';
import { messageOf } from '../../loop/backend.ts';
import type { Exemptions } from '../accounts.ts';

/** An account that a grant has let in. It outlasts the user's record, so that what they started can still be ended. */
export interface Tenancy {
  readonly grant: string;
  readonly login: string;
  readonly uid: number;
  /** Empty once they may no longer log in. */
  readonly keys: readonly string[];
}

/** All that the key command needs to answer sshd, and all that the agent remembers of leases. */
export interface Gate {
  readonly isEnforcing: boolean;
  readonly exemptions: Exemptions;
  readonly tenancies: readonly Tenancy[];
}

export function gatePath(stateDir: string): string {
  return join(stateDir, 'gate.json');
}

/** Null until an agent has run here. */
export async function loadGate(stateDir: string): Promise<Gate | null> {
  try {
    return JSON.parse(await readFile(gatePath(stateDir), 'utf8'));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return null;
    throw new Error(`${gatePath(stateDir)} cannot be read: ${messageOf(error)}`);
  }
}

export function saveGate(stateDir: string, gate: Gate): Promise<void> {
  return writePrivately(gatePath(stateDir), JSON.stringify(gate, null, 2));
}

/** A key's type and data alone. sshd would read anything before them as options, and a second line as another key. */
export function bareKeys(lines: readonly string[]): string[] {
  return lines.flatMap((line) => /^(?:ssh|ecdsa|sk)-[\w@.-]+ +[A-Za-z0-9+/]+=*(?= |$)/.exec(line)?.[0] ?? []);
}
