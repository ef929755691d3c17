// Installs the agent's program and its systemd unit, and sees that it starts.
import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../../client/client.ts';
import { Failure } from '../../../terminal/failure.ts';
import {
  runSystem,
  type SystemChange,
  startUnit,
  textOf,
  unitFile,
} from '../../../terminal/system-change.ts';
import { loginFilesIn } from '../access/login-files.ts';

export const STATE_DIR = '/var/lib/leasehold-agent';
export const SETTINGS_FILE = '/etc/leasehold/agent.env';
export const UNIT = 'leasehold-agent.service';
const UNIT_FILE = unitFile(UNIT);
const PROGRAM_FILE = '/opt/leasehold/leasehold.mjs';
const COMMAND_FILE = '/usr/local/bin/leasehold';

const START_WITHIN_SECONDS = 180;
const POLL_MS = 1000;

/** The same unit as deploy/leasehold-agent.service, whose comments give the reasons. */
export function unitText(command: string): string {
  return `# Written by "leasehold agent install".
[Unit]
Description=Leasehold host agent
Wants=network-online.target
After=network-online.target nss-user-lookup.target

[Service]
EnvironmentFile=${SETTINGS_FILE}
ExecStart=${command} agent $AGENT_FLAGS
StateDirectory=leasehold-agent
SyslogIdentifier=leasehold-agent
Restart=always
RestartSec=2
KillMode=process
OOMPolicy=continue
TasksMax=infinity

[Install]
WantedBy=multi-user.target
`;
}

/** Joins words so that systemd splits `$AGENT_FLAGS` into the same words again. */
export function flagsText(words: readonly string[]): string {
  return words.map((word) => word.replace(/[\s'"\\]/g, '\\$&') || "''").join(' ');
}

/** Returns the one-file build of the agent: this very program, or the copy in the package that it came from. */
export async function programText(): Promise<string> {
  const own = import.meta.url;
  for (const place of own.endsWith('.mjs') ? [own] : ['./web/agent.mjs', '../../../../dist/web/agent.mjs']) {
    const text = await textOf(decodeURIComponent(new URL(place, own).pathname));
    if (text !== null) return text;
  }
  throw new Error('This copy of Leasehold has no build of the agent; run "npm run build"');
}

/** Whether the command's place is free for us. A package that npm installed keeps it. */
async function ownsCommand(): Promise<boolean> {
  const text = await textOf(COMMAND_FILE);
  if (text !== null) return text.startsWith('#!/bin/sh') && text.includes(PROGRAM_FILE);
  return !existsSync('/usr/bin/leasehold');
}

export interface Service {
  readonly node: string;
  readonly program: string;
  /** The text of the settings file. */
  readonly settings: string;
  readonly client: Client;
  readonly hostName: string;
}

/** Waits until the agent has made its first pass, and the server lists the host as this driver's. */
async function awaitStart(
  change: SystemChange,
  { client, hostName }: Service,
  sinceSeconds: number,
): Promise<void> {
  const journal = (): Promise<string> =>
    runSystem('journalctl', '-qu', UNIT, `--since=@${sinceSeconds}`, '-n', '12', '-o', 'cat').catch(() => '');
  const isRegistered = (): Promise<boolean> => client.providers.get(hostName).then(Boolean, () => false);
  const lastPassMs = (): Promise<number> =>
    stat(loginFilesIn(STATE_DIR).admitted).then(
      ({ mtimeMs }) => mtimeMs,
      () => 0,
    );
  const restartedMs = Date.now();
  for (let polls = 1; Date.now() / 1000 < sinceSeconds + START_WITHIN_SECONDS; polls++) {
    await sleep(POLL_MS);
    change.stopIfInterrupted();
    if ((await lastPassMs()) > restartedMs && (await isRegistered())) return;
    const log = polls % 3 === 0 ? await journal() : '';
    if (log.includes('is not a provider of the driver'))
      throw new Failure(
        'conflict',
        `The calendar already has a host ${hostName} that is not this driver's. If it is this host, run "leasehold providers edit ${hostName} --driver ${(await client.me()).driver}" as an administrator. If not, give another --name.`,
      );
    if (/The server refuses|Scheduled restart job/.test(log)) break;
  }
  throw new Error(`The agent did not register ${hostName}. Its log says:\n${await journal()}`);
}

export async function installService(change: SystemChange, service: Service): Promise<void> {
  const { node, program, settings, hostName } = service;
  await change.setFile(PROGRAM_FILE, program, 0o644);
  if (await ownsCommand())
    await change.setFile(COMMAND_FILE, `#!/bin/sh\nexec ${node} ${PROGRAM_FILE} "$@"\n`, 0o755);
  await change.setFile(SETTINGS_FILE, settings, 0o600);
  const sinceSeconds = Math.floor(Date.now() / 1000);
  await startUnit(change, UNIT, unitText(`${node} ${PROGRAM_FILE}`));
  await change.check(`the agent runs, and has registered ${hostName}`, () =>
    awaitStart(change, service, sinceSeconds),
  );
}

export async function uninstallService(change: SystemChange): Promise<void> {
  if (existsSync(UNIT_FILE)) {
    await change.run('systemctl', 'disable', '--quiet', '--now', '--no-reload', UNIT);
    change.onUndo(() => runSystem('systemctl', 'enable', '--quiet', '--no-reload', UNIT));
  }
  for (const path of [UNIT_FILE, SETTINGS_FILE, PROGRAM_FILE]) await change.setFile(path, null);
  if (await ownsCommand()) await change.setFile(COMMAND_FILE, null);
}
