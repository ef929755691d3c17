import { describe, expect, test } from 'vitest';
import { DEFAULT_POLICY } from '../../../src/model/bounds.ts';
import { LEASES_IN_AN_ISOLATE, workerSettingsIn } from '../../../src/runtime/worker/settings.ts';

const SECRETS = { DATABASE_URL: 'postgres://db.test/site', LEASEHOLD_ADMIN_TOKEN: 'x'.repeat(64) };

const settingsWith = (variables: object) => workerSettingsIn({ ...SECRETS, ...variables });

test('the two secrets are enough, and other bindings and blank variables are left alone', () => {
  const { policy } = settingsWith({ SITE: {}, LEASEHOLD_DATA_DIR: ' ' });
  expect(policy).toEqual({
    ...DEFAULT_POLICY,
    maxLiveLeases: LEASES_IN_AN_ISOLATE,
    isMemoryFixed: true,
    concurrency: expect.objectContaining({ concurrentRequests: 500 }),
  });
});

test('a variable may be text, or the number, switch or table that wrangler.toml has', () => {
  const { policy, site } = settingsWith({
    LEASEHOLD_MAX_NOTICE: '1h',
    LEASEHOLD_OPEN_CALENDAR: true,
    LEASEHOLD_REQUESTS_PER_MINUTE: 600,
    LEASEHOLD_BLAZAR_FLAVORS: { small: { resources: { cpu: 1 } } },
  });
  expect(policy).toMatchObject({ maxNoticeSeconds: 3600, openCalendar: true, requestsPerMinute: 600 });
  expect(site.flavors).toMatchObject([{ name: 'small' }]);
});

test.each([
  ['DATABASE_URL', '', 'npx wrangler secret put DATABASE_URL'],
  ['LEASEHOLD_ADMIN_TOKEN', ' ', 'npx wrangler secret put LEASEHOLD_ADMIN_TOKEN'],
  ['LEASEHOLD_MAX_NOTICE', 'soon', 'LEASEHOLD_MAX_NOTICE: '],
  ['LEASEHOLD_LOG_LEVEL', 'loud', 'debug, info, warn, error'],
  ['LEASEHOLD_MAX_LIVE_LEASES', 'off', `at most ${LEASES_IN_AN_ISOLATE}`],
  ['LEASEHOLD_MAX_LIVE_LEASES', LEASES_IN_AN_ISOLATE + 1, `at most ${LEASES_IN_AN_ISOLATE}`],
  ['LEASEHOLD_DATA_DIR', '/data', 'no setting LEASEHOLD_DATA_DIR'],
  ['LEASEHOLD_SMTP_URL', 'smtp://mail.test', 'no setting LEASEHOLD_SMTP_URL'],
  ['LEASEHOLD_TRUSTED_PROXIES', '10.0.0.0/8', 'no setting LEASEHOLD_TRUSTED_PROXIES'],
  ['LEASEHOLD_OPEN_CALENDER', true, 'no setting LEASEHOLD_OPEN_CALENDER'],
])('%s=%j is refused', (variable, value, message) => {
  expect(() => settingsWith({ [variable]: value })).toThrow(message);
});

describe('a webhook, whose name cannot be looked up first,', () => {
  const { guard } = settingsWith({ LEASEHOLD_WEBHOOK_ALLOW: 'listed.test' }).webhooks;

  test.each(['https://hooks.test/', 'http://listed.test/'])('may go to %s', async (url) => {
    expect(await guard.addressesOf(new URL(url))).toEqual([]);
  });

  test.each([
    ['http://hooks.test/', 'use https'],
    ['https://localhost/', 'loopback'],
    ['https://127.0.0.2/', 'loopback'],
  ])('may not go to %s', async (url, cause) => {
    await expect(guard.vet(url)).rejects.toThrow(cause);
  });
});
