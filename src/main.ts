#!/usr/bin/env node
import { buildProgram, runProgram } from './cli/program.ts';
import { addAgentCommand, addDriverCommand } from './drivers/commands.ts';
import { addReplayCommand } from './replay/command.ts';
import { addServerCommands } from './runtime/node/commands.ts';
import { processTerminal } from './terminal/terminal.ts';

const terminal = processTerminal();
const program = buildProgram(terminal);
addServerCommands(program, terminal);
addDriverCommand(program, terminal);
addAgentCommand(program, terminal);
addReplayCommand(program, terminal);
process.exitCode = await runProgram(program, process.argv.slice(2));
