import type { Command } from 'commander';
import { z } from 'zod';
import { inSession } from '../../cli/session.ts';
import { Refusal } from '../../model/refusal.ts';
import { RetryingSender } from '../../terminal/connection.ts';
import { EXIT, Exit, Failure, usageFailure } from '../../terminal/failure.ts';
import { each, examples, flag, withFlags } from '../../terminal/flags.ts';
import { findLogin } from '../../terminal/saved-login.ts';
import type { Environment, Terminal } from '../../terminal/terminal.ts';
import { type ProjectMap, parseProjectMap } from '../settings.ts';
import { type Endpoint, fetchList } from './endpoint.ts';
import { importSite } from './import-site.ts';
import { describeImport, emptyReport } from './report.ts';
import { readSite } from './source-site.ts';

interface Flags {
  readonly dryRun?: true;
  readonly project?: string[];
}

function endpointOf(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password)
    return `${url.origin}${url.pathname.replace(/(\/v1)?\/*$/, '')}/v1`;
  throw usageFailure("That is not a plain address; write Blazar's like https://cloud.example.org:1234/v1");
}

function tokenIn(env: Environment): string {
  const token = env.OS_TOKEN?.trim() ?? '';
  if (/^[!-~]+$/.test(token)) return token;
  throw usageFailure(
    "Set OS_TOKEN to a Blazar administrator's token: export OS_TOKEN=$(openstack token issue -f value -c id)",
  );
}

/** Returns the map that the server signs people in by. An earlier server does not tell it. */
async function projectMapOf(target: Endpoint): Promise<ProjectMap> {
  const pairs = await fetchList(target, '/keystone-projects', 'projects').catch((error: unknown) => {
    if (error instanceof Refusal && error.code === 'not-found') return [];
    throw error;
  });
  const pair = z.object({ id: z.string(), name: z.string() });
  return new Map(pairs.map((each) => pair.parse(each)).map(({ id, name }) => [id, name]));
}

async function runImport(terminal: Terminal, command: Command, url: string, flags: Flags): Promise<void> {
  const { env, fetch, now } = terminal;
  const source = { url: endpointOf(url), token: tokenIn(env), fetch };
  const named = parseProjectMap('--project', flags.project?.join() ?? '');
  const login = await findLogin(env);
  const target = {
    url: login.url.trim().replace(/(\/api\/v1)?\/*$/, '/reservation/v1'),
    token: login.token,
    fetch: new RetryingSender(terminal).fetch,
  };
  const report = emptyReport(flags.dryRun === true);
  await inSession(terminal, command, login, async ({ client, clock, print }) => {
    if (!(await client.me()).admin) throw new Failure('forbidden', 'Only an administrator may import a site');
    const projects = new Map([...(await projectMapOf(target)), ...named]);
    await importSite({ client, target, projects, now, report }, await readSite(source));
    print(report, () => describeImport(report, clock));
  }).catch((error: unknown) => {
    throw error instanceof Refusal ? new Failure(error.code, error.message) : error;
  });
  if (report.leftOut.length > 0) throw new Exit(EXIT.conflict);
}

export function addImportCommand(program: Command, terminal: Terminal): void {
  const command = program
    .command('import')
    .description('take over a site from another calendar')
    .helpCommand(false)
    .addHelpText('after', examples('leasehold import blazar https://cloud.example.org:1234/v1 --dry-run'))
    .command('blazar')
    .summary('copy an OpenStack Blazar site’s hosts, floating IPs and unfinished leases')
    .description(
      `Copy a Blazar site’s hosts, floating IPs and unfinished leases, with their ids and hosts. Blazar is only read, with the token in OS_TOKEN. Running it again adds what is missing. Exits with ${EXIT.conflict} if anything is left out.`,
    )
    .argument('<url>', 'Blazar’s endpoint')
    .option('-n, --dry-run', 'report what would be copied and what would not, and change nothing');
  withFlags(
    command,
    flag(
      '--project <id=name>',
      'the project for a Keystone project’s leases; by default as at sign-in (repeatable)',
      each(String),
    ),
  )
    .addHelpText(
      'after',
      examples(
        'leasehold import blazar https://cloud.example.org:1234/v1 --dry-run',
        'leasehold import blazar https://cloud.example.org:1234/v1',
      ),
    )
    .action((url: string, flags: Flags) => runImport(terminal, command, url, flags));
}
