import { hostname } from 'node:os';
import { providerName } from '../../model/wire/names.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { mapFrom } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import type { Backend, Pass } from '../loop/backend.ts';
import { type Surroundings, serveDriver } from '../loop/serve.ts';
import { accessPart } from './access/part.ts';
import type { AgentFlags } from './command.ts';
import { exemptionsOf } from './exemptions.ts';
import { GpuFinder } from './inventory/gpus.ts';
import { describeHost } from './inventory/host.ts';
import { readTopology } from './inventory/topology.ts';
import { JobRunner } from './jobs/runner.ts';

/** One side of the agent's work. It is given every grant, and picks its own. */
type Part = Pick<Backend, 'enforce' | 'watch'>;

function hostName(chosen: string | undefined): string {
  const name = chosen ?? hostname().replace(/\..*/, '');
  const [issue] = providerName.safeParse(name).error?.issues ?? [];
  if (issue) throw usageFailure(`${JSON.stringify(name)} will not do: ${issue.message}; give another --name`);
  return name;
}

/** A fault in one part does not hold up the others. */
async function enforceAll(parts: readonly Part[], pass: Pass): Promise<void> {
  const outcomes = await Promise.allSettled(parts.map((part) => part.enforce(pass)));
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}

function agentBackend(flags: AgentFlags, surroundings: Surroundings): Backend {
  const name = hostName(flags.name);
  const labels = mapFrom(flags.label) ?? {};
  const gpus = new GpuFinder(surroundings.log);
  const exemptions = exemptionsOf(flags.exemptUser, flags.exemptGroup);
  const jobs = new JobRunner(name, exemptions, surroundings);
  const parts: Part[] = [jobs, accessPart(flags, exemptions, surroundings, jobs.folder)];
  return {
    onlyProvider: name,
    inventory: async () => [describeHost(name, labels, await readTopology(), await gpus.find())],
    enforce: (pass) => enforceAll(parts, pass),
    async watch(wake, signal) {
      for (const part of parts) await part.watch?.(wake, signal);
    },
  };
}

export async function runAgent(flags: AgentFlags, terminal: Terminal): Promise<void> {
  if (process.platform !== 'linux') throw usageFailure('The agent runs only on Linux');
  await serveDriver(terminal, 'agent', flags, (surroundings) => agentBackend(flags, surroundings));
}
