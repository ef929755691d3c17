import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addImportCommand } from '../blazar/import/command.ts';
import { ParseError } from '../model/refusal.ts';
import { EXIT, Exit, Failure, usageFailure } from '../terminal/failure.ts';
import { examples } from '../terminal/flags.ts';
import { asJson } from '../terminal/output.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { escapeControlsInLines } from '../terminal/text.ts';
import { helpCommand, subcommandOf } from './command-tree.ts';
import { addAuditCommand } from './commands/audit.ts';
import { addBookCommand } from './commands/book.ts';
import { addCalendarCommand } from './commands/calendar.ts';
import { addDemandCommand } from './commands/demand.ts';
import { addEventsCommand } from './commands/events.ts';
import { addFeedsCommand } from './commands/feeds.ts';
import { addForecastCommand } from './commands/forecast.ts';
import { addGrantsCommand } from './commands/grants.ts';
import { addInvitesCommand } from './commands/invites.ts';
import { addJobsCommand } from './commands/jobs.ts';
import { addLeasesCommand } from './commands/leases.ts';
import { addLimitsCommand } from './commands/limits.ts';
import { addLoginCommands } from './commands/login.ts';
import { addMaintenanceCommand } from './commands/maintenance.ts';
import { addNoticesCommand } from './commands/notices.ts';
import { addOffersCommand } from './commands/offers.ts';
import { addProjectsCommand } from './commands/projects.ts';
import { addProvidersCommand } from './commands/providers.ts';
import { addRatesCommand } from './commands/rates.ts';
import { addRunCommand } from './commands/run.ts';
import { addSeriesCommand } from './commands/series.ts';
import { addShellCommands } from './commands/shell.ts';
import { addSubscriptionsCommand } from './commands/subscriptions.ts';
import { addTokensCommand } from './commands/tokens.ts';
import { addUsageCommand } from './commands/usage.ts';
import { addUsersCommand } from './commands/users.ts';
import { addWaitlistCommand } from './commands/waitlist.ts';

const COMMANDS_BY_HEADING = {
  'Use capacity:': [
    addBookCommand,
    addOffersCommand,
    addForecastCommand,
    addCalendarCommand,
    addLeasesCommand,
    addSeriesCommand,
    addWaitlistCommand,
    addRunCommand,
    addShellCommands,
    addJobsCommand,
    addUsageCommand,
    addRatesCommand,
    addLimitsCommand,
    addNoticesCommand,
    addEventsCommand,
    addSubscriptionsCommand,
    addFeedsCommand,
  ],
  'Manage the site:': [
    addProvidersCommand,
    addGrantsCommand,
    addMaintenanceCommand,
    addProjectsCommand,
    addUsersCommand,
    addTokensCommand,
    addImportCommand,
    addInvitesCommand,
    addDemandCommand,
    addAuditCommand,
  ],
  'Reach a server:': [addLoginCommands],
};

/**
 * Builds the program with its client commands. Add others with `program.command(…)`, so that they inherit its
 * output and error handling.
 */
export function buildProgram(terminal: Terminal): Command {
  const program = new Command('leasehold')
    .description('Book compute capacity ahead of time, and lend it out until it is needed.')
    .version(manifest.version)
    .option('--json', 'print JSON, for programs')
    .option('--time-zone <zone>', 'read and print times in this IANA zone (default: TZ, or the system’s)')
    .exitOverride()
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({
      writeOut: (text) => terminal.out(text.replace(/\n$/, '')),
      writeErr: (text) => terminal.err(text.replace(/\n$/, '')),
      // runProgram prints every error, in one style.
      outputError: () => {},
      getOutHelpWidth: () => terminal.width,
      getErrHelpWidth: () => terminal.width,
    })
    .addHelpText(
      'after',
      examples(
        'leasehold calendar --for 7d',
        'leasehold book --gpus 8 --where model=A100 --for 3d',
        'leasehold book --count 2 --start "tomorrow 9:00" --for 8h --name pretrain',
        'leasehold leases show pretrain',
        'leasehold run --gpus 1 -- python train.py',
        'leasehold shell --gpus 1',
        'leasehold book --help',
      ),
    );
  for (const [heading, commands] of Object.entries(COMMANDS_BY_HEADING)) {
    program.commandsGroup(heading);
    for (const add of commands) add(program, terminal);
  }
  return program.helpCommand(false).addCommand(helpCommand(program), { hidden: true });
}

/** Runs the command that `argv` names (the arguments alone, as in `process.argv.slice(2)`). Returns the exit code. */
export async function runProgram(program: Command, argv: readonly string[]): Promise<number> {
  try {
    await program.parseAsync(argv.length > 0 ? argv : ['--help'], { from: 'user' });
    return EXIT.ok;
  } catch (error) {
    if (error instanceof Exit) return error.exitCode;
    if (error instanceof CommanderError && error.exitCode === 0) return EXIT.ok;
    if (error instanceof CommanderError && error.code === 'commander.help') return EXIT.usage;
    const failure = asFailure(error, program);
    const text = program.opts().json
      ? asJson({ ...failure.extras, code: failure.code, detail: failure.message })
      : escapeControlsInLines(`error: ${failure.message}`);
    program.configureOutput().writeErr?.(text);
    return failure.exitCode;
  }
}

function asFailure(error: unknown, program: Command): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof ParseError) return usageFailure(error.message);
  if (error instanceof CommanderError) {
    const cause = error.message.replace(/^error: /, '');
    return usageFailure(`${cause}\nSee "${commandPath(program).join(' ')} --help".`);
  }
  return new Failure('internal', error instanceof Error ? error.message : String(error));
}

/** Returns the names of the commands that parsing went through. */
function commandPath(command: Command): string[] {
  const [next = ''] = command.args;
  const child = subcommandOf(command, next);
  return [command.name(), ...(child ? commandPath(child) : [])];
}
