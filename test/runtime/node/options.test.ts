import { Command } from 'commander';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { describeStorage, storageOf } from '../../../src/runtime/node/database/open.ts';
import { addServeOptions, leasesInHeap, serveOptionsOf } from '../../../src/runtime/node/options.ts';
import { policyOf } from '../../../src/runtime/settings/policy.ts';

function parse(args: string[], env: Record<string, string> = {}) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const command = new Command().exitOverride().configureOutput({ writeErr: () => {} });
  return serveOptionsOf(
    addServeOptions(command, { HOME: '/home/me', ...env }).parse(args, { from: 'user' }),
    env,
  );
}

afterEach(() => vi.unstubAllEnvs());

describe('the options of serve', () => {
  it('default to loopback, a closed calendar and a folder in the home', () => {
    expect(parse([])).toEqual({
      host: '127.0.0.1',
      port: 8080,
      dataDir: '/home/me/.local/share/leasehold',
      openCalendar: false,
      neverMove: false,
      maxNotice: 900,
      maxMinRun: 900,
      fairShareAfter: 3600,
      keepAudit: 731 * 86_400,
      requestsPerMinute: 1_200_000,
      failedSignInsPerMinute: 600,
      maxLiveLeases: leasesInHeap(),
      logLevel: 'info',
    });
  });

  it('give live records about half of the heap', () => {
    expect([64, 304, 4144].map((mib) => leasesInHeap(mib * 2 ** 20))).toEqual([5000, 36_000, 1_019_000]);
  });

  it('come from a flag before the environment', () => {
    const env = { LEASEHOLD_LISTEN_PORT: '1', LEASEHOLD_MAX_NOTICE: '1h', LEASEHOLD_OPEN_CALENDAR: 'True' };
    expect(parse(['--port', '2'], env)).toMatchObject({ port: 2, maxNotice: 3600, openCalendar: true });
  });

  it('set a rate limit or lift it, and take only addresses for proxies', () => {
    const options = parse(['--requests-per-minute', 'off', '--trusted-proxies', '10.0.0.0/8, ::1'], {
      LEASEHOLD_FAILED_SIGN_INS_PER_MINUTE: '5',
    });
    expect(policyOf(options)).toMatchObject({ requestsPerMinute: null, failedSignInsPerMinute: 5 });
    expect(options.trustedProxies).toHaveLength(2);
    expect(() => parse(['--requests-per-minute', '0'])).toThrow('or "off"');
    expect(() => parse(['--trusted-proxies', 'nginx'])).toThrow('not an address');
  });

  it('keep the calendar closed when its variable says false', () => {
    expect(parse([], { LEASEHOLD_OPEN_CALENDAR: 'false' }).openCalendar).toBe(false);
  });

  it.each([
    [['--port', '80a'], {}, /port from 1 to 65535/],
    [['--port', '65536'], {}, /port from 1 to 65535/],
    [['--host', ''], {}, /empty/],
    [['--data-dir', ' '], {}, /empty/],
    [['--max-notice', '15'], {}, /not a duration/],
    [['--max-min-run', '31d'], {}, /at most 30d/],
    [['--log-level', 'loud'], {}, /debug, info, warn, error/],
    [[], { LEASEHOLD_MAX_NOTICE: 'soon' }, /LEASEHOLD_MAX_NOTICE/],
    [[], { LEASEHOLD_OPEN_CALENDAR: 'maybe' }, /true or false/],
  ])('refuse %j %j', (args, env, message) => {
    expect(() => parse(args, env)).toThrow(message);
  });
});

describe('the name of a database', () => {
  it.each([
    ['postgres://me:secret@db:5433/site?password=secret', 'postgres://db:5433/site'],
    ['host=db password=secret', 'DATABASE_URL'],
    [' ', '/data'],
  ])('of %j is %j', (DATABASE_URL, name) => {
    expect(describeStorage(storageOf({ dataDir: '/data' }, { DATABASE_URL }))).toBe(name);
  });
});
