// The request that boots a job's server, and the reading of what its command printed.
import type { Grant } from '../../../client/index.ts';
import { shellQuoted } from '../../../model/values/quoting.ts';
import { secretsOf } from '../../loop/backend.ts';
import type { Cloud } from '../rest/cloud.ts';

/** The variable of a job's `env` that chooses its network. Without it, Nova chooses. */
const NETWORK_VARIABLE = 'OS_NETWORK';
const BEGIN_MARK = 'leasehold: the command begins';
const END_MARK = 'leasehold: the command ended with';
/** cloud-init runs the scripts in this folder at every boot, so the command starts again after an unshelve. */
const SCRIPT_PATH = '/var/lib/cloud/scripts/per-boot/leasehold-job';
const ENV_PATH = '/etc/leasehold/env';

/** A job asks for something that its project does not have. */
export class NotInProject extends Error {}

function envFileOf(grant: Grant): string {
  const { job = '', copy, copies = [grant.provider] } = grant;
  const variables = {
    ...grant.env,
    ...secretsOf(grant),
    LEASEHOLD_JOB: job,
    LEASEHOLD_RANK: String(copy),
    LEASEHOLD_COPIES: String(copies.length),
  };
  return Object.entries(variables)
    .map(([name, value]) => `export ${shellQuoted(`${name}=${value}`)}\n`)
    .join('');
}

/** A command that a shutdown has stopped leaves no mark, so that it is not taken to have ended. */
function scriptOf(command: string | readonly string[], workdir = '/root'): string {
  const words = typeof command === 'string' ? ['/bin/sh', '-c', '--', command] : command;
  return [
    '#!/bin/sh',
    'exec >/dev/console 2>&1 </dev/null',
    "trap 'exit' TERM",
    `echo '${BEGIN_MARK}'`,
    `(. ${ENV_PATH} && cd -- ${shellQuoted(workdir)} && exec ${words.map(shellQuoted).join(' ')})`,
    `printf '\\n${END_MARK} %s\\n' "$?"`,
    'poweroff\n',
  ].join('\n');
}

/** Returns the job's cloud-config. It is written as JSON, which is YAML too, so that no text of a user needs more quoting. */
export function userDataOf(grant: Grant): string {
  const file = (path: string, permissions: string, text: string): object => ({
    path,
    permissions,
    encoding: 'b64',
    content: Buffer.from(text).toString('base64'),
  });
  const { command, workdir, sshKeys } = grant;
  const config = {
    ...(sshKeys.length > 0 && { ssh_authorized_keys: sshKeys }),
    write_files: [
      file(ENV_PATH, '0600', envFileOf(grant)),
      ...(command === undefined ? [] : [file(SCRIPT_PATH, '0700', scriptOf(command, workdir))]),
    ],
  };
  return `#cloud-config\n${JSON.stringify(config)}\n`;
}

/** Returns what the command printed at the last boot, and its exit code if it has ended. */
export function readConsole(log: string): { output: string; exitCode: number | undefined } {
  const text = log.replaceAll('\r\n', '\n').replaceAll('\0', '').toWellFormed();
  const begin = text.lastIndexOf(`${BEGIN_MARK}\n`);
  const own = begin < 0 ? text : text.slice(begin + BEGIN_MARK.length + 1);
  const end = [...own.matchAll(new RegExp(`\\n${END_MARK} (\\d{1,3})\\n`, 'g'))].at(-1);
  return { output: own.slice(0, end?.index), exitCode: end ? Number(end[1]) : undefined };
}

const ID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;

async function idOf(kind: 'image' | 'network', name: string, asProject: Cloud): Promise<string> {
  if (ID.test(name)) return name;
  const [only, another] = await asProject[kind].list<{ id: string }>(`/${kind}s`, `${kind}s`, { name });
  if (only && !another) return only.id;
  const remedy = only ? 'give its id' : `"openstack ${kind} list" shows the names`;
  throw new NotInProject(
    `its project has ${only ? 'more than one' : 'no'} ${kind} named ${JSON.stringify(name)}; ${remedy}`,
  );
}

/** Boots a job's server, and returns its id. The login is the project's, so the job gets only what the project may use. */
export async function bootServer(asProject: Cloud, grant: Grant, flavor: string): Promise<string> {
  const network = grant.env?.[NETWORK_VARIABLE] ?? 'auto';
  const server = {
    name: `job-${grant.job}-${grant.copy}`,
    flavorRef: flavor,
    imageRef: await idOf('image', grant.image ?? '', asProject),
    networks:
      network === 'auto' || network === 'none'
        ? network
        : [{ uuid: await idOf('network', network, asProject) }],
    metadata: { 'leasehold:job': grant.job },
    user_data: Buffer.from(userDataOf(grant)).toString('base64'),
  };
  return (await asProject.compute.post<{ server: { id: string } }>('/servers', { server })).server.id;
}
