import type { Command } from 'commander';
import { examples } from '../../terminal/flags.ts';
import { printerFor } from '../../terminal/output.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { addAdminCommands } from './admin/commands.ts';
import { addServeOptions, DEFAULT_PORT, parsePort, parseText, serveOptionsOf } from './options.ts';

const SERVE_ENVIRONMENT = `
Environment:
  DATABASE_URL           a PostgreSQL database; without it, the embedded one is used
  LEASEHOLD_ADMIN_TOKEN  an administrator's token; without it, a first start makes one and saves a login
  LEASEHOLD_SMTP_URL     a mail server, through which holders are warned`;

function addServe(program: Command, terminal: Terminal): void {
  addServeOptions(program.command('serve'), terminal.env)
    .description('run the server')
    .addHelpText('after', SERVE_ENVIRONMENT)
    .addHelpText(
      'after',
      examples(
        'leasehold serve',
        'DATABASE_URL=postgres://leasehold@db/leasehold leasehold serve --host 0.0.0.0',
      ),
    )
    .action(async (_, command: Command) => {
      const options = serveOptionsOf(command, terminal.env);
      await (await import('./serve.ts')).serve(options, terminal);
    });
}

function addInstallServer(program: Command, terminal: Terminal): void {
  program
    .command('install-server <url>')
    .description('run the server under systemd at this address, behind Caddy, and invite yourself')
    .option('--dry-run', 'say what it would do, and change nothing')
    .addHelpText('after', examples('sudo leasehold install-server https://leasehold.example.org'))
    .action(async (url: string, _, command: Command) => {
      await (await import('./install-server.ts')).installServer(terminal, command, url);
    });
}

function addDemo(program: Command, terminal: Terminal): void {
  program
    .command('demo')
    .description('serve a sample cluster, and tell of a loan, a reclaim and an activation')
    .option(
      '--port <port>',
      `the port to listen on (default: ${DEFAULT_PORT}, or else a free one)`,
      parsePort,
    )
    .option('--data-dir <dir>', 'the demo’s own folder', parseText, '.demo')
    .addHelpText('after', examples('leasehold demo', 'leasehold demo --port 9000'))
    .action(async (_, command: Command) => {
      await (await import('./demo/run.ts')).runDemo(command.optsWithGlobals(), terminal);
    });
}

function addTestMail(program: Command, terminal: Terminal): void {
  program
    .command('test-mail <address>')
    .description('send a message through LEASEHOLD_SMTP_URL, or say why that fails')
    .addHelpText('after', examples('LEASEHOLD_SMTP_URL=smtp://localhost leasehold test-mail ada@example.org'))
    .action(async (address: string, _, command: Command) => {
      await (await import('./smtp.ts')).testMail(address, terminal.env, printerFor(terminal, command));
    });
}

/**
 * Adds the commands that take the server's settings. Each loads its code only when it runs, so that the
 * others start fast.
 */
export function addServerCommands(program: Command, terminal: Terminal): void {
  program.commandsGroup('Run a server:');
  addServe(program, terminal);
  addInstallServer(program, terminal);
  addDemo(program, terminal);
  addAdminCommands(program, terminal);
  addTestMail(program, terminal);
}
