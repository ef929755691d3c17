import { rm } from 'node:fs/promises';
import type { Command } from 'commander';
import { signInLink } from '../../client/browser-session.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { examples, flag } from '../../terminal/flags.ts';
import { type Printer, printerFor } from '../../terminal/output.ts';
import { findLogin, loginPath, readLogin, saveLogin, serverUrl } from '../../terminal/saved-login.ts';
import type { Environment, Terminal } from '../../terminal/terminal.ts';
import { deviceLogin } from '../device-login.ts';
import { callerText } from '../display/people.ts';
import { type InviteLink, parseInviteLink } from '../invite-link.ts';
import { inSession, type Session, withSession } from '../session.ts';

export function addLoginCommands(program: Command, terminal: Terminal): void {
  program
    .command('login')
    .description('sign in to a server, in your browser or with a token, for later commands')
    .argument(
      '[url]',
      'an invite’s link, or the server (default: LEASEHOLD_URL, or the one you last logged in to)',
    )
    .addOption(
      flag(
        '--token <token>',
        'a token; left out, one is read from standard input, or you are asked to sign in',
      ),
    )
    .addHelpText(
      'after',
      examples(
        'leasehold login https://leasehold.example.org',
        'leasehold login http://127.0.0.1:8080 < token.txt',
        "leasehold login 'https://leasehold.example.org/invite#lhi_…'",
      ),
    )
    .action((url, flags, command) => login(terminal, command, url, flags.token));
  program
    .command('open')
    .description('print a link that signs your browser in to the page, as who you are here')
    .addHelpText('after', examples('leasehold open', 'xdg-open "$(leasehold open)"'))
    .action((_flags, command) => printLink(terminal, command));
  program
    .command('logout')
    .description('forget the saved login; its token stays valid until it is revoked')
    .addHelpText('after', examples('leasehold logout'))
    .action((_flags, command) => logout(terminal.env, printerFor(terminal, command)));
  program
    .command('whoami')
    .description('show which server you reach, and as whom')
    .addHelpText('after', examples('leasehold whoami'))
    .action(withSession(terminal, whoami));
}

async function login(
  terminal: Terminal,
  command: Command,
  given?: string,
  givenToken?: string,
): Promise<void> {
  const { env } = terminal;
  const address = given ?? (env.LEASEHOLD_URL || (await readLogin(env))?.url);
  if (!address) throw usageFailure('Name the server, as in "leasehold login https://leasehold.example.org".');
  const invite = parseInviteLink(address);
  if (invite && givenToken !== undefined) throw usageFailure('An invite needs no token; leave out --token.');
  const url = invite?.url ?? serverUrl(address);
  const token = invite
    ? await accept(terminal, command, invite)
    : (givenToken ?? (await obtainToken(terminal, command, url))).trim();
  if (!token)
    throw usageFailure('No token was given. An administrator makes one with "leasehold tokens create".');
  await inSession(terminal, command, { url, token }, async (session) => {
    const me = await session.client.me();
    const path = await saveLogin(env, { url, token });
    session.print({ url, ...me }, () => `Logged in to ${url} as ${callerText(me)}. Saved in ${path}.`);
    warnOfOverride(env, session);
  });
}

/** The link is spent by this, so the token is saved at once, and shown if it cannot be. */
async function accept(terminal: Terminal, command: Command, { url, secret }: InviteLink): Promise<string> {
  const { token = '' } = await inSession(terminal, command, { url, token: secret }, ({ client }) =>
    client.invites.accept(),
  );
  await saveLogin(terminal.env, { url, token }).catch(({ message }: Error) => {
    throw new Error(
      `The invite is accepted, but the login cannot be saved (${message}). Keep your token, for LEASEHOLD_TOKEN: ${token}`,
    );
  });
  return token;
}

/** A token that is piped in, or else one by the identity provider, or else one that is typed. */
async function obtainToken(terminal: Terminal, command: Command, url: string): Promise<string> {
  const piped = terminal.interactive ? '' : (await terminal.readInput()).trim();
  const token = piped || (await inSession(terminal, command, { url, token: '' }, deviceLogin));
  return token ?? (terminal.interactive ? terminal.ask(`Token for ${url}:`, { secret: true }) : '');
}

function warnOfOverride(env: Environment, printer: Printer): void {
  for (const name of ['LEASEHOLD_URL', 'LEASEHOLD_TOKEN']) {
    if (env[name]) printer.hint(`${name} is set, and comes before any saved login.`);
  }
}

async function printLink(terminal: Terminal, command: Command): Promise<void> {
  const login = await findLogin(terminal.env);
  await inSession(terminal, command, login, async ({ print, hint }) => {
    const link = await signInLink({ ...login, fetch: terminal.fetch });
    print(link, () => link.url);
    hint('Open it in a browser within an hour. It works once, and whoever opens it is signed in as you.');
  });
}

async function logout(env: Environment, printer: Printer): Promise<void> {
  // A file that cannot be read is removed like any other.
  const saved = await readLogin(env).catch(() => null);
  await rm(loginPath(env), { force: true });
  printer.print({ url: saved?.url ?? null }, () =>
    saved ? `Logged out of ${saved.url}.` : 'No login is saved.',
  );
  warnOfOverride(env, printer);
}

async function whoami({ client, url, print }: Session): Promise<void> {
  const me = await client.me();
  print({ url, ...me }, () => `${callerText(me)} at ${url}`);
}
