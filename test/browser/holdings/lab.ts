import type { Page } from 'playwright-core';
import { openSite } from '../harness.ts';

export const HTML_NAME = '<img src=x onerror=alert(1)> & "co"';

/** Some hosts, two members of vision, and another project. The clock starts on Monday 1 March at midnight. */
export async function openLab(hosts = 1) {
  const site = await openSite();
  await site.hosts(hosts);
  const ada = await site.person('ada', { vision: 'member' });
  const bo = await site.person('bo', { vision: 'member' });
  return { ...site, ada, bo, speech: await site.program('speech') };
}

export function press(page: Page, name: string) {
  return page.getByRole('button', { name, exact: true }).click();
}

/** Presses a button of the open dialog. */
export function answer(page: Page, name: string) {
  return page.getByRole('dialog').getByRole('button', { name, exact: true }).click();
}
