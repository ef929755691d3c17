// The one-file program that a server hands to its hosts: the agent and the client's commands, with no server.
import { buildProgram, runProgram } from './cli/program.ts';
import { addAgentCommand } from './drivers/commands.ts';
import { processTerminal } from './terminal/terminal.ts';

const terminal = processTerminal();
const program = buildProgram(terminal);
addAgentCommand(program, terminal);
process.exitCode = await runProgram(program, process.argv.slice(2));
