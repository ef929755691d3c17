import { expect, test } from 'vitest';
import { openCli } from '../harness.ts';

test('a subscription is added, listed, shown with its backlog and removed', async () => {
  const { text, run, hosts } = await openCli();
  const secret = await text('subscriptions add https://hooks.test/in --name chat --type provider -w cpu>1');
  expect(secret).toMatch(/^whsec_\S+$/);
  await hosts(2);
  expect(await text('subscriptions')).toMatch(/chat +admin +delivering +2 +https:\/\/hooks.test\/in/);
  expect(await text('subscriptions show chat')).toMatch(/provider.created.*cpu>1.*Backlog +2 events/s);
  expect(await text('subscriptions remove chat')).toMatch(/^Removed subscription chat/);
  expect((await run('subscriptions show chat')).err).toContain('No subscription has the name or id');
});
