import { hostname } from 'node:os';
import { expect, test } from 'vitest';
import { ParseError } from '../../../src/model/refusal.ts';
import { mailSettingsIn } from '../../../src/runtime/node/mail-settings.ts';

const read = (url: string, env = {}) => mailSettingsIn({ LEASEHOLD_SMTP_URL: url, ...env });

test('mail is off without a URL', () => {
  expect(read(' ')).toBeUndefined();
});

test.each([
  ['smtp://relay', { host: 'relay', port: 25, tls: 'offered', auth: undefined }],
  ['smtp://relay/?tls=required', { port: 25, tls: 'required' }],
  ['SMTP://a%40b:c%2Fd@relay', { port: 587, tls: 'required', auth: { user: 'a@b', pass: 'c/d' } }],
  ['smtp://a@b:c@d@relay', { host: 'relay', auth: { user: 'a@b', pass: 'c@d' } }],
  ['smtps://relay', { port: 465, tls: 'implicit' }],
  ['smtp://[::1]:2525', { host: '::1', port: 2525 }],
])('%s names its server', (url, server) => {
  expect(read(url)!.server).toMatchObject(server);
});

test.each([
  ['u:hunter2@relay', 'write it like'],
  ['https://u:hunter2@relay', 'write it like'],
  ['smtp://u:hunter2', 'write it like'],
  ['smtp://u:12/hunter2@relay', 'as %2F'],
  ['smtp://u:12?hunter2@relay', 'as %2F'],
  ['smtp://u:12#hunter2@relay', 'as %2F'],
  ['smtp://u:hunter2%@relay', 'stray %'],
  ['smtp://u:hunter2@relay:0', 'write it like'],
  ['smtp://hunter2@relay', 'both a user and a password'],
  ['smtp://relay?hunter2=1', 'only options'],
  ['smtp://relay?tls=hunter2', '"required" or "off"'],
  ['smtps://relay?tls=off', 'always uses TLS'],
  ['smtp://relay?tls=off&ca=x', 'has no use'],
  ['smtp://relay?ca=hunter2.pem', 'cannot be read (ENOENT)'],
  ['smtp://relay?ca=package.json', 'holds no certificate'],
])('%s is refused, and not repeated', (url, remedy) => {
  expect(() => read(url)).toThrow(ParseError);
  expect(() => read(url)).toThrow(remedy);
  expect(() => read(url)).toThrow(/^LEASEHOLD_SMTP_URL: (?!.*hunter2)/);
});

test.each([
  ['smtp://relay', {}, `leasehold@${hostname()}`],
  ['smtp://relay', { LEASEHOLD_PUBLIC_URL: 'http://192.0.2.1:8080' }, `leasehold@${hostname()}`],
  [
    'smtp://apikey:x@relay',
    { LEASEHOLD_PUBLIC_URL: 'https://gpus.example.org' },
    'leasehold@gpus.example.org',
  ],
  [
    'smtp://lab%40example.org:x@relay',
    { LEASEHOLD_PUBLIC_URL: 'https://gpus.example.org' },
    'lab@example.org',
  ],
  ['smtp://lab%40example.org:x@relay', { LEASEHOLD_MAIL_FROM: 'me@example.org' }, 'me@example.org'],
])('%s with %j sends from %s', (url, env, address) => {
  expect(read(url, env)!.from).toEqual({ name: 'Leasehold', address });
});

test.each([
  ['smtp://relay', { LEASEHOLD_MAIL_FROM: 'a@example.org, b@example.org' }, 'give one address'],
  ['smtp://relay', { LEASEHOLD_MAIL_FROM: 'x\r\nBcc: y <a@example.org>' }, 'give one address'],
  ['smtp://relay', { LEASEHOLD_MAIL_TIME_ZONE: 'Paris' }, 'is not a time zone'],
  ['', { LEASEHOLD_MAIL_FROM: 'a@example.org' }, 'needs LEASEHOLD_SMTP_URL'],
])('%j with %j is refused', (url, env, remedy) => {
  expect(() => read(url, env)).toThrow(remedy);
});
