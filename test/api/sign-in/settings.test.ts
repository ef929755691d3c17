import { expect, test } from 'vitest';
import { identityFromClaims } from '../../../src/api/sign-in/issuer.ts';
import { signInSettingsIn } from '../../../src/runtime/settings/sign-in.ts';

const GOOD = {
  LEASEHOLD_PUBLIC_URL: 'https://leasehold.test/',
  LEASEHOLD_OIDC_ISSUER: 'https://id.test/realms/lab',
  LEASEHOLD_OIDC_CLIENT_ID: 'leasehold',
};

test('three variables are enough, and none means no provider', () => {
  expect(signInSettingsIn({ LEASEHOLD_OIDC_ISSUER: '' }).oidc).toBeUndefined();
  expect(signInSettingsIn(GOOD)).toMatchObject({
    publicUrl: 'https://leasehold.test',
    oidc: { audience: 'leasehold', scopes: 'openid profile email' },
  });
});

test.each([
  ['LEASEHOLD_PUBLIC_URL', '', 'needs LEASEHOLD_PUBLIC_URL'],
  ['LEASEHOLD_PUBLIC_URL', 'leasehold.test', 'give an address'],
  ['LEASEHOLD_OIDC_ISSUER', '', 'needs LEASEHOLD_OIDC_ISSUER'],
  ['LEASEHOLD_OIDC_ISSUER', 'http://127.0.0.1.id.test', 'use https'],
  ['LEASEHOLD_OIDC_ISSUER', 'https://id.test/.well-known/openid-configuration', 'the issuer itself'],
  ['LEASEHOLD_OIDC_CLIENT_ID', ' ', 'needs LEASEHOLD_OIDC_CLIENT_ID'],
  ['LEASEHOLD_OIDC_GROUP', 'ops=admin', 'is not a setting'],
  ['LEASEHOLD_OIDC_GROUPS', 'cv=vision', 'GROUP=PROJECT:ROLE'],
  ['LEASEHOLD_OIDC_GROUPS', 'cv=vision:owner', 'reader, member, lead'],
  ['LEASEHOLD_OIDC_GROUPS', 'cv=my project:lead', 'a name has letters'],
  ['LEASEHOLD_OIDC_GROUPS', 'ops=admin,cv=vision:lead', 'semicolons'],
  ['LEASEHOLD_SESSION_DURATION', '1s', 'from 5m'],
  ['LEASEHOLD_SESSION_DURATION', 'long', 'LEASEHOLD_SESSION_DURATION'],
])('%s=%j is refused: %s', (variable, value, remedy) => {
  expect(() => signInSettingsIn({ ...GOOD, [variable]: value })).toThrow(remedy);
});

test.each([
  ['groups', { groups: ['cn=cv,ou=groups'] }],
  ['realm_access.roles', { realm_access: { roles: ['cn=cv,ou=groups'] } }],
  ['https://id.test/groups', { 'https://id.test/groups': 'cn=cv,ou=groups' }],
])('groups are found in the claim %s', (claim, claims) => {
  const { oidc } = signInSettingsIn({
    ...GOOD,
    LEASEHOLD_OIDC_GROUPS_CLAIM: claim,
    LEASEHOLD_OIDC_GROUPS: 'ops=admin\r\ncn=cv,ou=groups = vision:lead;',
  });
  const email = { email: 'ada@example.org', email_verified: false };
  expect(identityFromClaims({ ...claims, ...email, sub: 's', iat: 0 }, oidc!, 60)).toMatchObject({
    admin: false,
    projects: { vision: 'lead' },
    email: null,
  });
});
