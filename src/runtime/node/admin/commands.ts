import type { Command } from 'commander';
import { examples } from '../../../terminal/flags.ts';
import type { Terminal } from '../../../terminal/terminal.ts';
import { dataDirOption } from '../options.ts';

const ON_POSTGRES = 'DATABASE_URL=postgres://leasehold@db/leasehold leasehold';

const WHICH_SITE = `
It reads the database that DATABASE_URL or --data-dir names, served or not.
With neither, it asks the server that you are logged in to, as an administrator.
With no login either, it reads the default folder.`;

const CHECK_PREFERS = `
A site in the default folder also comes before a saved login, unless that is for
a server that is running on this machine.`;

const WHICH_DATABASE = `
It writes to the database that "serve" would use, and never through a server.
Stop the server of an embedded database first; those on PostgreSQL may run on.`;

/**
 * Adds the commands that look after a database. Each loads its code only when it runs, so that the others
 * start fast.
 */
export function addAdminCommands(program: Command, terminal: Terminal): void {
  const add = (name: string, purpose: string): Command =>
    program.command(name).description(purpose).addOption(dataDirOption(terminal.env));

  add('backup', 'save the whole site to a file, while it serves')
    .argument('<file>', 'where to write it, as gzipped JSON lines; - for standard output')
    .option('--force', 'replace the file if it exists')
    .addHelpText('after', WHICH_SITE)
    .addHelpText(
      'after',
      examples(
        'leasehold backup site.jsonl.gz',
        'leasehold backup --data-dir /var/lib/leasehold site.jsonl.gz',
        `${ON_POSTGRES} backup site.jsonl.gz`,
      ),
    )
    .action(async (file: string, _, command: Command) =>
      (await import('./actions.ts')).backup(terminal, command, file),
    );

  add('restore', 'load a backup into either kind of database, all or nothing')
    .argument('<file>', 'a backup of this version or an earlier one; - for standard input')
    .option('--replace', 'replace the site that the database holds')
    .addHelpText('after', WHICH_DATABASE)
    .addHelpText('after', examples('leasehold restore site.jsonl.gz', `${ON_POSTGRES} restore site.jsonl.gz`))
    .action(async (file: string, _, command: Command) =>
      (await import('./actions.ts')).restore(terminal, command, file),
    );

  add('migrate', 'bring the database’s schema up to date')
    .addHelpText('after', examples('leasehold migrate', `${ON_POSTGRES} migrate`))
    .action(async (_, command: Command) => (await import('./actions.ts')).migrate(terminal, command));

  add('rewind', 'take the site’s time back, after the database’s clock was ahead')
    .addHelpText('after', WHICH_DATABASE)
    .addHelpText('after', examples('leasehold rewind', `${ON_POSTGRES} rewind`))
    .action(async (_, command: Command) => (await import('./actions.ts')).rewind(terminal, command));

  add('check', 'check the database for broken promises; exits with 1 if it finds any')
    .addHelpText('after', WHICH_SITE + CHECK_PREFERS)
    .addHelpText('after', examples('leasehold check', `${ON_POSTGRES} check`))
    .action(async (_, command: Command) => (await import('./actions.ts')).check(terminal, command));
}
