import { Command, type Option } from 'commander';
import { usageFailure } from '../terminal/failure.ts';
import { examples, withFlags } from '../terminal/flags.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { type Session, withSession } from './session.ts';
import { recordFlags } from './suggestions.ts';

interface CommandSpec<Args extends unknown[]> {
  /** The command's name and arguments, such as `show <lease>`. */
  readonly usage: string;
  readonly aliases?: readonly string[];
  readonly description: string;
  readonly flags?: readonly Option[];
  /** Help that goes between the flags and the examples. */
  readonly notes?: string;
  readonly examples: readonly string[];
  readonly run: (session: Session, ...args: Args) => Promise<void>;
}

export type AddCommand = <Args extends unknown[]>(spec: CommandSpec<Args>) => void;

/** Returns a function that adds a command under `parent`. Each such command talks to a server. */
export function commandAdder(parent: Command, terminal: Terminal): AddCommand {
  return (spec) => {
    const command = parent
      .command(spec.usage, { isDefault: spec.usage === 'list' })
      .aliases([...(spec.aliases ?? [])])
      .description(spec.description)
      .addHelpText('after', (spec.notes ? `\n${spec.notes}\n` : '') + examples(...spec.examples))
      .hook('preAction', refuseEmptyArguments)
      .action(withSession(terminal, spec.run) as (...args: unknown[]) => Promise<void>);
    recordFlags(withFlags(command, ...(spec.flags ?? [])));
  };
}

/** Refuses an empty argument, which usually comes from a shell variable that is not set. */
function refuseEmptyArguments({ args, registeredArguments }: Command): void {
  const empty = registeredArguments[args.indexOf('')];
  if (empty) throw usageFailure(`<${empty.name()}> is empty; say which one you mean`);
}

/** Adds a group of commands, such as `leases`. With no verb it runs `list`, and its singular is an alias. */
export function addGroup(program: Command, noun: string, description: string, ...uses: string[]): Command {
  return (
    program
      .command(noun)
      .aliases(noun.endsWith('s') && noun !== 'series' ? [noun.slice(0, -1)] : [])
      .description(description)
      .addHelpText('after', examples(...uses))
      // Otherwise a mistyped verb would be handed to `list` as an argument.
      .hook('preSubcommand', (group) => {
        const [verb] = group.args;
        if (verb !== undefined && !verb.startsWith('-')) requireSubcommand(group, verb);
      })
  );
}

export function subcommandOf(parent: Command, name: string): Command | undefined {
  return parent.commands.find((command) => [command.name(), ...command.aliases()].includes(name));
}

function requireSubcommand(parent: Command, name: string): Command {
  const command = subcommandOf(parent, name);
  if (command) return command;
  const names = parent.commands.map((each) => each.name()).join(', ');
  throw usageFailure(`${JSON.stringify(name)} is not a command of "${parent.name()}"; choose from ${names}`);
}

/**
 * Makes the `help` command. Commander's own stops at the first word, so it cannot show `help leases extend`.
 */
export function helpCommand(program: Command): Command {
  return new Command('help')
    .copyInheritedSettings(program)
    .argument('[command...]')
    .action((names: string[]) => names.reduce(requireSubcommand, program).outputHelp());
}
