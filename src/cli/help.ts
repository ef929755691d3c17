import { Command } from 'commander';
import { usageFailure } from '../terminal/failure.ts';

export function subcommandOf(parent: Command, name: string): Command | undefined {
  return parent.commands.find((command) => [command.name(), ...command.aliases()].includes(name));
}

export function requireSubcommand(parent: Command, name: string): Command {
  const command = subcommandOf(parent, name);
  if (command) return command;
  const names = parent.commands.map((each) => each.name()).join(', ');
  throw usageFailure(`${JSON.stringify(name)} is not a command of "${parent.name()}"; choose from ${names}`);
}

/** Commander's own stops at the first word, and this one reaches `help leases extend`. */
export function helpCommand(program: Command): Command {
  return new Command('help')
    .copyInheritedSettings(program)
    .argument('[command...]')
    .action((names: string[]) => names.reduce(requireSubcommand, program).outputHelp());
}
