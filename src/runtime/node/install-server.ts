// The `leasehold install-server` command: the server's settings and unit, and a site in Caddy.
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { createClient } from '../../client/index.ts';
import { INVITE_PAGE } from '../../model/credentials.ts';
import { isLoopback } from '../../model/host-commands.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { printerFor } from '../../terminal/output.ts';
import { serverUrl } from '../../terminal/saved-login.ts';
import {
  environmentFile,
  hasProgram,
  requireRootAndSystemd,
  restoreUnit,
  runSystem,
  SystemChange,
  startUnit,
  systemNode,
  textOf,
  variablesIn,
  withBlock,
  withoutBlock,
} from '../../terminal/system-change.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { DEFAULT_HOST, DEFAULT_PORT } from './options.ts';

const SETTINGS_FILE = '/etc/leasehold/server.env';
const UNIT = 'leasehold.service';
const CADDYFILE = '/etc/caddy/Caddyfile';
const FIRST_UNPRIVILEGED_PORT = 1024;
/** The first start creates the embedded database, which takes a slow machine minutes. */
const READY_WITHIN_SECONDS = 600;
const PUBLIC_WITHIN_SECONDS = 20;

type Variables = Record<string, string>;

/** Returns the settings that follow from the address: behind a proxy for HTTPS, and otherwise on its own port. */
function settingsFor(url: string, saved: Variables): Variables {
  const { protocol, port, pathname } = new URL(url);
  if (pathname !== '/')
    throw usageFailure(`Give the address without ${pathname}; the server takes a whole host name`);
  if (protocol === 'https:')
    return {
      LEASEHOLD_LISTEN_HOST: DEFAULT_HOST,
      LEASEHOLD_TRUSTED_PROXIES: saved.LEASEHOLD_TRUSTED_PROXIES ?? DEFAULT_HOST,
    };
  if (Number(port) < FIRST_UNPRIVILEGED_PORT)
    throw usageFailure(
      `Use https, or give a port of ${FIRST_UNPRIVILEGED_PORT} or more, such as :${DEFAULT_PORT}`,
    );
  return { LEASEHOLD_LISTEN_HOST: isLoopback(url) ? DEFAULT_HOST : '0.0.0.0', LEASEHOLD_LISTEN_PORT: port };
}

/** Changes the lines of these variables, and keeps every other line as the administrator wrote it. */
function withVariables(text: string, variables: Variables): string {
  const saved = variablesIn(text);
  const changed = Object.entries(variables).filter(([name, value]) => saved[name] !== value);
  const kept = text.split('\n').filter((line) => !changed.some(([name]) => name in variablesIn(line)));
  return kept.join('\n').replace(/(?<=[^\n])$/, '\n') + environmentFile(Object.fromEntries(changed));
}

/** Returns the package's unit, with the full paths of this Node and this program. */
async function unitText(): Promise<string> {
  const program = await realpath(process.argv[1] ?? '');
  if (/^\/(home|root|tmp)\//.test(program) || !/^[\w./@+-]+$/.test(program))
    throw usageFailure(
      `A service cannot use ${program}; install the package with "sudo npm install -g FILE.tgz"`,
    );
  const unit = await readFile(join(dirname(program), '../deploy', UNIT), 'utf8');
  return unit.replace('/usr/bin/env leasehold', `${await systemNode()} ${program}`);
}

/** Asks for `/readyz` each second. It gives up when the time has passed, or when `isHopeless` says so. */
async function becomesReady(
  { fetch, now, sleep }: Terminal,
  url: string,
  withinSeconds: number,
  isHopeless = async (): Promise<boolean> => false,
): Promise<boolean> {
  for (const giveUpAt = now() + withinSeconds; now() < giveUpAt; await sleep(1)) {
    const reply = await fetch(`${url}/readyz`, { signal: AbortSignal.timeout(5000) }).catch(() => null);
    if (reply?.ok) return true;
    if (await isHopeless()) break;
  }
  return false;
}

async function awaitServer(terminal: Terminal, change: SystemChange, localUrl: string): Promise<void> {
  const hasCrashed = async (): Promise<boolean> => {
    change.stopIfInterrupted();
    return Number(await runSystem('systemctl', 'show', '--property=NRestarts', '--value', UNIT)) > 0;
  };
  if (await becomesReady(terminal, localUrl, READY_WITHIN_SECONDS, hasCrashed)) return;
  const log = await runSystem('journalctl', '-qu', UNIT, '-n', '12', '-o', 'cat');
  throw new Error(`The server did not become ready. Its log says:\n${log}`);
}

/** Adds the site to Caddy, which then gets its certificate. A site that the administrator wrote is left alone. */
async function putCaddyInFront(change: SystemChange, url: string, local: string): Promise<void> {
  const text = await textOf(CADDYFILE);
  const { host } = new URL(url);
  if (text === null || !hasProgram('caddy'))
    return change.say(`note   Caddy is not installed, so point your own TLS proxy at ${local}.`);
  if (
    withoutBlock(text)
      .split(/[\s,{]+|https:\/\//)
      .includes(host)
  )
    return change.say(`note   ${CADDYFILE} already has ${host}. It should lead to ${local}.`);
  if (
    !(await change.setFile(
      CADDYFILE,
      withBlock(text, [`${host} {`, `\treverse_proxy ${local}`, '}'], 'last'),
    ))
  )
    return;
  await change.check('Caddy accepts its settings', () => runSystem('caddy', 'adapt', '--config', CADDYFILE));
  await change.run('systemctl', 'reload-or-restart', 'caddy.service');
}

/** Invites the first administrator, and returns the secret. A site that has people needs no invite. */
async function inviteFirstAdmin(url: string, token: string, user: string): Promise<string | undefined> {
  const client = createClient({ url, token });
  if ((await client.users.list({ limit: 1 })).items.length > 0) return undefined;
  return (await client.invites.create({ user, admin: true })).secret;
}

export async function installServer(terminal: Terminal, command: Command, address: string): Promise<void> {
  const url = serverUrl(address);
  requireRootAndSystemd('start "leasehold serve" with its own service manager');
  const text = (await textOf(SETTINGS_FILE)) ?? '';
  const saved = variablesIn(text);
  const token = saved.LEASEHOLD_ADMIN_TOKEN || randomBytes(32).toString('hex');
  const settings: Variables = {
    LEASEHOLD_PUBLIC_URL: url,
    LEASEHOLD_ADMIN_TOKEN: token,
    ...settingsFor(url, saved),
  };
  const local = `${DEFAULT_HOST}:${settings.LEASEHOLD_LISTEN_PORT ?? saved.LEASEHOLD_LISTEN_PORT ?? DEFAULT_PORT}`;
  const unit = await unitText();
  if (!existsSync(SETTINGS_FILE) && (await terminal.fetch(`http://${local}/healthz`).catch(() => null)))
    throw usageFailure(
      `Another server listens on ${local}; stop it, or set LEASEHOLD_LISTEN_PORT in ${SETTINGS_FILE}`,
    );

  const change = new SystemChange(printerFor(terminal, command), command.opts().dryRun ?? false);
  let secret: string | undefined;
  await change.apply(async () => {
    change.onUndo(() => restoreUnit(UNIT));
    await change.setFile(SETTINGS_FILE, withVariables(text, settings), 0o600);
    await startUnit(change, UNIT, unit);
    await change.check('the server is ready', () => awaitServer(terminal, change, `http://${local}`));
    const user = terminal.env.SUDO_USER?.match(/^(?!root$)[a-z][a-z\d-]*$/)?.[0] ?? 'admin';
    if (!change.isDryRun) secret = await inviteFirstAdmin(`http://${local}`, token, user);
    if (url.startsWith('https:')) await putCaddyInFront(change, url, local);
    else if (!isLoopback(url))
      change.say('note   Without HTTPS, anyone on the network can read or change what is sent.');
  });
  if (!change.isDryRun && !(await becomesReady(terminal, url, PUBLIC_WITHIN_SECONDS)))
    change.say(
      `note   ${url} does not answer from here yet. Check its DNS name, the firewall and its certificate.`,
    );
  const link = secret && `${url}${INVITE_PAGE}#${secret}`;
  change.finish(
    [
      `The server runs. Its settings, with a token for emergencies, are in ${SETTINGS_FILE}.`,
      ...(link ? ['Open this link, or pass it to "leasehold login". It works once:', link] : []),
    ],
    { url, link },
  );
}
