import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ADMIN_TOKEN, ROOT, run, startProcess } from '../support/processes.ts';
import { forThisTest, scratchFolder } from '../support/scratch.ts';

const USE_THE_CLIENT = `
  import { createClient, type Provider } from 'leasehold';
  export async function addHost(url: string, token: string): Promise<Provider> {
    const client = createClient({ url, token });
    // @ts-expect-error: without working declarations, this would pass
    client.nothing;
    return client.providers.put('host', { resources: { cpu: 8 } });
  }`;

async function must(cwd: string, ...command: string[]): Promise<string> {
  const { code, out, err } = await run(command, { cwd });
  expect(code, `${command.join(' ')}\n${out}${err}`).toBe(0);
  return out;
}

/** A repository of the working tree's files, with nothing installed or built. */
async function freshClone(): Promise<string> {
  const clone = scratchFolder();
  const listed = await must(ROOT, 'git', 'ls-files', '--cached', '--others', '--exclude-standard', '-z');
  for (const file of listed.split('\0').filter((file) => file && existsSync(join(ROOT, file)))) {
    cpSync(join(ROOT, file), join(clone, file));
  }
  await must(clone, 'git', 'init');
  await must(clone, 'git', 'add', '.');
  await must(
    clone,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.org',
    'commit',
    '-m',
    'Copy',
  );
  return clone;
}

async function tarballOf(clone: string): Promise<string> {
  return join(clone, (await must(clone, 'npm', 'pack', '--silent')).trim().split('\n').at(-1)!);
}

describe('the package', () => {
  it.each([
    ['a tarball', tarballOf],
    ['a git URL', async (clone: string) => `git+file://${clone}`],
  ])(
    'serves, and exports a typed client, when installed from %s',
    { timeout: 300_000 },
    async (_, sourceOf) => {
      const cwd = scratchFolder();
      writeFileSync(join(cwd, 'package.json'), '{"type": "module"}');
      await must(cwd, 'npm', 'install', '--prefer-offline', '--no-audit', await sourceOf(await freshClone()));
      const serve = [join(cwd, 'node_modules/.bin/leasehold'), 'serve', '--port', '0', '--data-dir', 'data'];
      const { url } = await forThisTest(
        startProcess(serve, { cwd, env: { LEASEHOLD_ADMIN_TOKEN: ADMIN_TOKEN } }),
      );
      expect((await fetch(`${url}/docs`)).status).toBe(200);
      const assets = (await (await fetch(url)).text()).match(/assets\/[^"]+/g) ?? [];
      const replies = await Promise.all(assets.map((asset) => fetch(`${url}/${asset}`)));
      expect(replies.map(({ status }) => status)).toEqual([200, 200, 200]);

      writeFileSync(join(cwd, 'use.ts'), USE_THE_CLIENT);
      await must(cwd, join(ROOT, 'node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', 'use.ts');
      const script = `import('./use.js').then((use) => use.addHost('${url}', '${ADMIN_TOKEN}')).then(({ name }) => console.log(name))`;
      expect(await must(cwd, process.execPath, '-e', script)).toBe('host\n');
    },
  );
});
