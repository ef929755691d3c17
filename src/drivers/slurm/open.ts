import { Failure } from '../../terminal/failure.ts';
import type { Environment } from '../../terminal/terminal.ts';
import { type Backend, messageOf } from '../loop/backend.ts';
import type { Surroundings } from '../loop/serve.ts';
import { SlurmBackend, type SlurmOptions } from './backend.ts';
import { slurmPrograms } from './programs.ts';

/** A missing `scontrol` is a mistake to be told of. A controller that is away is waited for, except in a dry run. */
export async function openSlurm(
  env: Environment,
  { log, isDryRun }: Surroundings,
  options: Pick<SlurmOptions, 'holder' | 'outsiders'>,
): Promise<Backend> {
  const run = slurmPrograms(env);
  await run('scontrol', ...(isDryRun ? ['show', 'config'] : ['--version'])).catch((error: unknown) => {
    throw new Failure('unavailable', messageOf(error));
  });
  return new SlurmBackend({ run, log, ...options });
}
