import { expect, test } from 'vitest';
import { hostOf, parseAllowList, refusedKind } from '../../../src/delivery/webhooks/addresses.ts';

function verdict(host: string, allowed = '') {
  const address = hostOf(new URL(`http://${host}/`));
  return refusedKind(parseAllowList(allowed), address, address);
}

test.each([
  [
    'loopback',
    '127.0.0.1 127.9.9.9 127.1 2130706433 0x7f.1 0177.0.0.1 127.0.0.1. ①②⑦.0.0.1 [::1] [::ffff:7f00:1]',
  ],
  ['link-local', '169.254.1.1 [fe80::1] [::ffff:169.254.1.1] [64:ff9b::a9fe:101]'],
  ['private', '10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 [fd00::1] [64:ff9b::a00:1]'],
  [
    'reserved',
    '0 0.1.2.3 192.0.0.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 [::] [::7f00:1] [ff02::1]',
  ],
  ['reserved', '[fec0::1] [2002:7f00:1::] [2001::1] [2001:db8::1] [64:ff9b:1::1] [::ffff:0:7f00:1]'],
  [undefined, '11.0.0.1 172.32.0.1 100.128.0.1 [2a00::1] [::ffff:11.0.0.1] [64:ff9b::b00:1]'],
])('an address is known as %s however it is spelt', (kind, hosts) => {
  for (const host of hosts.split(' ')) expect(verdict(host), host).toBe(kind);
});

test.each([
  ['127.0.0.1', '[::ffff:127.0.0.1]', '127.0.0.2'],
  ['10.1.0.0/16, ::1', '10.1.255.1', '10.2.0.1'],
  ['[::1] 10.0.0.1', '[::1]', '127.0.0.1'],
  ['fd00::/8', '[fd12::1]', '[fc00::1]'],
  ['::ffff:10.0.0.0/104', '10.9.9.9', '192.168.0.1'],
])('the list %j opens %s and not %s', (allowed, open, closed) => {
  expect(verdict(open, allowed)).toBeUndefined();
  expect(verdict(closed, allowed)).toBeDefined();
});

test('a listed name may resolve to anything, and opens nothing for another name', () => {
  const allowed = parseAllowList('Chat.Lab.test.');
  expect(refusedKind(allowed, 'chat.lab.test.', '10.0.0.1')).toBeUndefined();
  expect(refusedKind(allowed, 'x.chat.lab.test', '10.0.0.1')).toBe('private');
  expect(refusedKind(allowed, 'chat.lab.test', '010.1')).toBe('malformed');
});

test.each(['10.0.0.0/33', '10.1', '010.0.0.1', '*.lab.test', 'http://lab.test', 'lab.test:80', '10.0.0.0/'])(
  'the list refuses the entry %s',
  (entry) => expect(() => parseAllowList(`::1,${entry}`)).toThrow(`"${entry}" is not a host name`),
);
