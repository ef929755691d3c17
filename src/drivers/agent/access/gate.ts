import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writePrivately } from '../../../terminal/files.ts';
import { messageOf } from '../../loop/backend.ts';
import type { Exemptions } from '../accounts.ts';

/**
 * An account that a grant has let in. The record outlasts the user's, so that their processes can still be
 * ended.
 */
export interface Tenancy {
  readonly grant: string;
  readonly login: string;
  readonly uid: number;
  /** The SSH keys that may log in. The list is empty once the account's access has ended. */
  readonly keys: readonly string[];
  /** Whether the account may log in now, with these keys or in the site's own ways. */
  readonly isOpen?: boolean;
}

/** An account whose lease or shell is over, and that may log in to fetch its results. */
export interface Visit extends Tenancy {
  /** Seconds since 1970. */
  readonly until: number;
  /** Whose lease or shell it was. It is null for a project's own. */
  readonly user?: string | null;
}

/**
 * The gate is the file that says who may log in. The agent writes it, and publishes it for sshd and PAM.
 * It is also all that the agent remembers of leases, so its field names must not change.
 */
export interface Gate {
  readonly isEnforcing: boolean;
  readonly exemptions: Exemptions;
  readonly tenancies: readonly Tenancy[];
  readonly visits?: readonly Visit[];
}

/** Returns the accounts that may log in now, each with its keys. */
export function admittedBy({ tenancies, visits = [] }: Gate): Map<string, string[]> {
  const admitted = new Map<string, string[]>();
  for (const { login, keys } of [...tenancies, ...visits].filter(({ isOpen }) => isOpen))
    admitted.set(login, [...new Set([...(admitted.get(login) ?? []), ...keys])]);
  return admitted;
}

export function gatePath(stateDir: string): string {
  return join(stateDir, 'gate.json');
}

/** Reads the gate, or returns null if no agent has run here yet. */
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

/**
 * Reduces each key to its type and data. sshd would read any text before them as options, and a second line
 * as another key.
 */
export function bareKeys(lines: readonly string[]): string[] {
  return lines.flatMap((line) => /^(?:ssh|ecdsa|sk)-[\w@.-]+ +[A-Za-z0-9+/]+=*(?= |$)/.exec(line)?.[0] ?? []);
}
