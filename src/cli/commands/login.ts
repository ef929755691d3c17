import type { Command } from 'commander';
import { LeaseholdError } from '../../client/index.ts';
import { type DeviceFlow, deviceFlow, signInLink } from '../../client/sign-in.ts';
import type { DeviceCodeReply } from '../../model/wire/credentials.ts';
import { Failure, usageFailure } from '../../terminal/failure.ts';
import { examples, flag } from '../../terminal/flags.ts';
import { type Printer, printerFor, table } from '../../terminal/output.ts';
import {
  chosenProfile,
  findLogin,
  readLogin,
  readProfiles,
  saveLogin,
  saveProfiles,
  serverUrl,
} from '../../terminal/saved-login.ts';
import type { Environment, Terminal } from '../../terminal/terminal.ts';
import { escapeControls } from '../../terminal/text.ts';
import { addGroup } from '../command-tree.ts';
import { callerText } from '../display/user.ts';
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
    .addOption(flag('--name <profile>', 'what to call this login (default: the server’s host name)'))
    .addHelpText(
      'after',
      examples(
        'leasehold login https://leasehold.example.org',
        'leasehold login http://127.0.0.1:8080 < token.txt',
        "leasehold login 'https://leasehold.example.org/invite#lhi_…'",
      ),
    )
    .action((url, flags, command) => login(terminal, command, url, flags));
  program
    .command('open')
    .description('print a link that signs your browser in to the page, as who you are here')
    .addHelpText('after', examples('leasehold open', 'xdg-open "$(leasehold open)"'))
    .action((_flags, command) => printLink(terminal, command));
  program
    .command('logout')
    .argument('[profile]', 'the login to forget (default: the current one)')
    .description('forget a saved login; its token stays valid until it is revoked')
    .addHelpText('after', examples('leasehold logout'))
    .action((name, _flags, command) => logout(terminal.env, printerFor(terminal, command), name));
  program
    .command('whoami')
    .description('show which server you reach, and as whom')
    .addHelpText('after', examples('leasehold whoami'))
    .action(withSession(terminal, whoami));
  const profiles = addGroup(
    program,
    'profiles',
    'choose among your saved logins',
    'leasehold profiles use lab',
  );
  profiles
    .command('list', { isDefault: true })
    .description('list the saved logins')
    .addHelpText('after', examples('leasehold profiles list'))
    .action((_flags, command) => listProfiles(terminal.env, printerFor(terminal, command)));
  profiles
    .command('use <profile>')
    .description('make a login the current one; LEASEHOLD_PROFILE chooses for one shell')
    .addHelpText('after', examples('leasehold profiles use lab'))
    .action((name, _flags, command) => useProfile(terminal.env, printerFor(terminal, command), name));
}

async function listProfiles(env: Environment, { print }: Printer): Promise<void> {
  const { logins, current } = await readProfiles(env);
  const items = Array.from(logins, ([name, { url }]) => ({
    name,
    url,
    current: name === (env.LEASEHOLD_PROFILE || current),
  }));
  print({ items }, () =>
    items.length === 0
      ? 'No login is saved.'
      : table(items, [
          { title: 'PROFILE', cell: ({ name, current }) => (current ? `${name} (current)` : name) },
          { title: 'SERVER', cell: ({ url }) => url },
        ]),
  );
}

async function useProfile(env: Environment, printer: Printer, name: string): Promise<void> {
  const profiles = await readProfiles(env);
  await saveProfiles(env, { ...profiles, current: chosenProfile(profiles, env, name) });
  const url = profiles.logins.get(name)?.url;
  printer.print({ name, url }, () => `Commands now go to ${url}.`);
  warnOfOverride(env, printer);
  if (env.LEASEHOLD_PROFILE) printer.hint('LEASEHOLD_PROFILE is set, and comes before this choice.');
}

interface LoginFlags {
  readonly token?: string;
  readonly name?: string;
}

async function login(
  terminal: Terminal,
  command: Command,
  given?: string,
  { token: givenToken, name }: LoginFlags = {},
): Promise<void> {
  const { env } = terminal;
  const address = given ?? (env.LEASEHOLD_URL || (await readLogin(env))?.url);
  if (!address) throw usageFailure('Name the server, as in "leasehold login https://leasehold.example.org".');
  const profile = name || env.LEASEHOLD_PROFILE || undefined;
  const invite = parseInviteLink(address);
  if (invite && givenToken !== undefined) throw usageFailure('An invite needs no token; leave out --token.');
  const url = invite?.url ?? serverUrl(address);
  const token = invite
    ? await accept(terminal, command, invite, profile)
    : (givenToken ?? (await obtainToken(terminal, command, url))).trim();
  if (!token)
    throw usageFailure('No token was given. An administrator makes one with "leasehold tokens create".');
  await inSession(terminal, command, { url, token }, async (session) => {
    const me = await session.client.me();
    const path = await saveLogin(env, { url, token }, profile);
    session.print({ url, ...me }, () => `Logged in to ${url} as ${callerText(me)}. Saved in ${path}.`);
    warnOfOverride(env, session);
  });
}

/**
 * Accepts an invite and returns its token. The link works only once, so the token is saved at once, or shown
 * if saving fails.
 */
async function accept(
  terminal: Terminal,
  command: Command,
  { url, secret }: InviteLink,
  profile?: string,
): Promise<string> {
  const { token = '' } = await inSession(terminal, command, { url, token: secret }, ({ client }) =>
    client.invites.accept(),
  );
  await saveLogin(terminal.env, { url, token }, profile).catch(({ message }: Error) => {
    throw new Error(
      `The invite is accepted, but the login cannot be saved (${message}). Keep your token, for LEASEHOLD_TOKEN: ${token}`,
    );
  });
  return token;
}

/** Returns a token from the first source that has one: piped input, the identity provider, or a prompt. */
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

async function logout(env: Environment, printer: Printer, given?: string): Promise<void> {
  // A file that cannot be read is removed like any other.
  const profiles = await readProfiles(env).catch(() => ({ logins: new Map<string, never>(), current: null }));
  const name = chosenProfile(profiles, env, given) ?? '';
  const logins = new Map(profiles.logins);
  const saved = logins.get(name);
  logins.delete(name);
  await saveProfiles(env, { logins, current: profiles.current === name ? null : profiles.current });
  printer.print({ url: saved?.url ?? null }, () =>
    saved ? `Logged out of ${saved.url}.` : 'No login is saved.',
  );
  warnOfOverride(env, printer);
}

async function whoami({ client, url, print }: Session): Promise<void> {
  const me = await client.me();
  print({ url, ...me }, () => `${callerText(me)} at ${url}`);
}

/** RFC 8628 adds this to the polling interval when the issuer asks for fewer polls. */
const SLOW_DOWN_SECONDS = 5;

/** Turns a refusal with one of these codes into undefined. */
function unless(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof LeaseholdError && codes.includes(error.code)) return undefined;
    throw error;
  };
}

async function awaitToken(session: Session, flow: DeviceFlow, code: DeviceCodeReply): Promise<string> {
  const { terminal, hint, clock } = session;
  let seconds = Math.max(code.intervalSeconds, 1);
  for (let waited = 0; waited < code.expiresInSeconds; waited += seconds) {
    await terminal.sleep(seconds);
    const progress = await flow.poll(code.deviceCode).catch(unless('unavailable', 'rate-limited'));
    if (progress?.status === 'done') {
      if (progress.expires) hint(`This login lasts until ${clock.withDistance(progress.expires)}.`);
      return progress.token;
    }
    if (progress?.status !== 'waiting') seconds += SLOW_DOWN_SECONDS;
  }
  throw new Failure('unauthenticated', 'The code was not confirmed in time. Run "leasehold login" again.');
}

/**
 * Signs in with a code that the person confirms in a browser. Returns the token, or undefined if the server
 * does not offer this.
 */
async function deviceLogin(session: Session): Promise<string | undefined> {
  const { terminal, url } = session;
  const flow = deviceFlow({ url, fetch: terminal.fetch });
  const code = await flow.begin().catch((error) => {
    if (error instanceof LeaseholdError && error.code === 'unavailable')
      session.hint(`A token needs no identity provider: leasehold login ${url} < token.txt`);
    return unless('not-found')(error);
  });
  if (!code) return undefined;
  terminal.err(`To sign in, open this page and confirm the code ${escapeControls(code.userCode)}:\n`);
  terminal.err(`  ${escapeControls(code.url)}\n`);
  return awaitToken(session, flow, code);
}
