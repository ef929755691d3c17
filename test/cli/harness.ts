import { Readable } from 'node:stream';
import { expect } from 'vitest';
import { buildProgram, runProgram } from '../../src/cli/program.ts';
import type { Terminal } from '../../src/terminal/terminal.ts';
import { ADMIN_TOKEN, APP_URL, openTestApp } from '../support/app.ts';
import { scratchFolder } from '../support/scratch.ts';

/** Splits a command line as a shell would, knowing only double quotes. */
export const argvOf = (line: string) =>
  (line.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replace(/^"|"$/g, ''));

interface Overrides extends Partial<Terminal> {
  input?: string;
}

/** The command line in process, in Paris, against the app. The clock starts on Monday 2027-03-01 at 01:00 there. */
export async function openCli(options: Parameters<typeof openTestApp>[0] = {}) {
  const site = await openTestApp(options);
  const home = scratchFolder();
  const fetch: Terminal['fetch'] = async (url, init) => site.app.request(url, init);

  async function run(line: string | string[], { input = '', env, ...overrides }: Overrides = {}) {
    const [out, err, written]: [string[], string[], string[]] = [[], [], []];
    const program = buildProgram({
      out: (text) => void out.push(text),
      err: (text) => void err.push(text),
      write: (text) => void written.push(text),
      isScreen: false,
      currentFolder: () => '/home/ada/model',
      catchInterrupt: () => new AbortController().signal,
      env: { HOME: home, ...(env ?? { LEASEHOLD_URL: APP_URL, LEASEHOLD_TOKEN: ADMIN_TOKEN }) },
      now: () => site.clock.now,
      timeZone: 'Europe/Paris',
      width: 80,
      interactive: false,
      ask: async () => input,
      readInput: async () => input,
      inputBytes: () => Readable.from([Buffer.from(input)]),
      sleep: async () => {},
      fetch,
      closed: site.shutdown.signal,
      ...overrides,
    });
    const code = await runProgram(program, typeof line === 'string' ? argvOf(line) : line);
    return { code, out: out.join('\n') + written.join(''), err: err.join('\n') };
  }

  /** What a command prints, given that it succeeds. */
  async function text(line: string | string[], overrides?: Overrides) {
    const { code, out, err } = await run(line, overrides);
    expect(code, err).toBe(0);
    return out;
  }

  const json = async (line: string, overrides?: Overrides) =>
    JSON.parse(await text(`${line} --json`, overrides));

  return { ...site, home, fetch, run, text, json };
}
