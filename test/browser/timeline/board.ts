import type { BrowserContextOptions, Page } from 'playwright-core';
import { at } from '../../support/app.ts';
import { openSite } from '../harness.ts';

const HOURS_SHOWN = 24;

/** The second day of the test's clock: hours 24 to 48. */
export const TOMORROW = `/timeline?from=${at(24)}&span=1d`;

/** A request for these very hosts, between so many hours after the clock started. */
export function leaseOn(hosts: string[], startHours: number, endHours: number, name?: string) {
  const reservations = [{ count: hosts.length, where: `name in (${hosts})` }];
  return { name, start: at(startHours), end: at(endHours), reservations };
}

/** Hosts h1 to h4, with Ada in one project and a program in another. */
export async function openLab() {
  const site = await openSite();
  await site.hosts(4);
  const ada = await site.person('ada', { vision: 'member' });
  const speech = await site.program('speech');

  /** For a view of one day, which begins `firstHour` after the clock started. */
  async function open(view = TOMORROW, tab: BrowserContextOptions = {}, firstHour = 24) {
    const page = await site.visit(ada, view, tab);
    return boardOn(page, firstHour);
  }

  return { ...site, ada, speech, open };
}

export function boardOn(page: Page, firstHour: number) {
  const row = (host: string) => page.locator(`[data-provider="${host}"]`);

  async function pointAt(host: string, hours: number) {
    const box = (await row(host).locator('.timeline-track').first().boundingBox())!;
    return { x: box.x + ((hours - firstHour) / HOURS_SHOWN) * box.width, y: box.y + box.height / 2 };
  }

  /** Presses the mouse at one place and takes it to another, without letting go. */
  async function drag(from: [string, number], to: [string, number]) {
    const [start, end] = [await pointAt(...from), await pointAt(...to)];
    await page.mouse.move(start.x, start.y);
    await page.mouse.down();
    await page.mouse.move(end.x, end.y, { steps: 3 });
  }

  async function press(...keys: string[]) {
    for (const key of keys) await page.keyboard.press(key);
  }

  const [plan, dialog] = [page.getByRole('region', { name: 'Plan' }), page.getByRole('dialog')];
  return { page, row, pointAt, drag, press, plan, dialog, rows: page.getByRole('application') };
}
