import { expect, test } from 'vitest';
import { sshKeyFault } from '../../../src/model/values/ssh-keys.ts';

// These were made by ssh-keygen.
const KEYS = [
  'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIIkfm0Qt41hUTRUAz9S6NTPe2iTIYCXIfPifKZafE1X+',
  'ecdsa-sha2-nistp256 AAAAE2VjZHNhLXNoYTItbmlzdHAyNTYAAAAIbmlzdHAyNTYAAABBBBvW9Y1ePFx9KssSFTZQdtKZ0Zv32L3mCiLyQT3ShmBMePew4bwuzyzq2OD9sK1ka2erfCrvJXUzy1CdyU7Kb68=',
  'ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAAAgQCvg5yVXKa13eZX+ZhC0pledMwfXvGN1Z+ry9P3amrl0KolNuqncgCKez18cM7SlDjiWmVdIiTvXUZxrfO50aqDQVP3D8jUaeskbNs4YpMMEgrkpqE49/WYhG1MzZ75D5oN/ekGRrC2U2PekNb9jwkgCPdNi1/+uvGYIvK1veeYDw==',
];

test.each(KEYS)('%s is whole, and no beginning of it is', (key) => {
  expect(sshKeyFault(`${key} ada@laptop`)).toBeUndefined();
  for (let length = key.indexOf(' ') + 2; length < key.length; length++)
    expect(sshKeyFault(key.slice(0, length))).toBe('damaged');
});

test('data of another type is refused', () => {
  expect(sshKeyFault(KEYS[0]!.replace('ssh-ed25519', 'ssh-rsa'))).toBe('wrong-type');
});
