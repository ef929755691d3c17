import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Environment } from '../../terminal/terminal.ts';
import type { Pass, Warn } from '../loop/backend.ts';

const TIMEOUT_MS = 60_000;
const MOST_OUTPUT_BYTES = 2 ** 28;
/** These environment variables are dropped, because they would change what the programs print and do. */
const USER_PREFERENCE = /^(?:SQUEUE|SCANCEL|SCONTROL)_/;
/** Matches errors that mean Slurm could not be asked, as opposed to a refusal of the request. */
const UNREACHABLE =
  /unable to contact|timed out|zero bytes|communication|connection|standby mode|try again|temporarily|munge|authentication|configuration|permission denied/i;

const execute = promisify(execFile);

/** Slurm received a request and refused it. Any other error means that it could not be asked. */
class SlurmRefusal extends Error {}

/** Runs one of Slurm's programs, with no shell, and gives what it printed. */
export type RunSlurm = (program: 'scontrol' | 'squeue' | 'scancel', ...args: string[]) => Promise<string>;

interface ProgramError {
  readonly code?: string | number | null;
  readonly stderr?: string;
  readonly stdout?: string;
}

function failureOf(program: string, { code, stderr, stdout }: ProgramError): Error {
  if (code === 'ENOENT')
    return new Error(`${program} is not on the PATH; run the driver where Slurm’s programs are`);
  const [said = ''] = (stderr || stdout || '').trim().split('\n');
  const isRefusal = typeof code === 'number' && said !== '' && !UNREACHABLE.test(said);
  return isRefusal
    ? new SlurmRefusal(said)
    : new Error(`Slurm cannot be asked: ${said || `${program} did not answer`}`);
}

/**
 * Returns a runner for Slurm's programs. Times go in as UTC and come out as seconds since 1970, so that no
 * time zone or clock change affects them.
 */
export function slurmPrograms(environment: Environment): RunSlurm {
  const inherited = Object.entries(environment).filter(([name]) => !USER_PREFERENCE.test(name));
  const env = { ...Object.fromEntries(inherited), TZ: 'UTC0', SLURM_TIME_FORMAT: '%s', LC_ALL: 'C' };
  return async (program, ...args) => {
    const options = { env, timeout: TIMEOUT_MS, maxBuffer: MOST_OUTPUT_BYTES };
    const { stdout } = await execute(program, args, options).catch((error: ProgramError) => {
      throw failureOf(program, error);
    });
    return stdout;
  };
}

/**
 * Makes a change in Slurm, and returns Slurm's message if it refuses. A refusal is logged, unless it matches
 * `expected`, which the caller has an answer to.
 */
export type Change = (
  description: string,
  command: Parameters<RunSlurm>,
  expected?: RegExp,
) => Promise<string | undefined>;

export function changesIn(pass: Pass, run: RunSlurm, warn: Warn): Change {
  return async (description, command, expected) => {
    try {
      await pass.act(description, () => run(...command));
      return undefined;
    } catch (error) {
      if (!(error instanceof SlurmRefusal)) throw error;
      if (!expected?.test(error.message)) warn(`Slurm refuses to ${description}: ${error.message}`);
      return error.message;
    }
  };
}
