#!/usr/bin/env node
import { buildProgram, runProgram } from './cli/program.ts';
import { processTerminal } from './cli/terminal.ts';
import { addServerCommands } from './runtime/node/commands.ts';

const terminal = processTerminal();
const program = buildProgram(terminal);
addServerCommands(program, terminal);
process.exitCode = await runProgram(program, process.argv.slice(2));
