import axe from 'axe-core';
import type { BrowserContextOptions, Locator, Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { listen } from '../../src/runtime/node/listener.ts';
import { pageFile } from '../../src/runtime/node/server.ts';
import { openTestApp } from '../support/app.ts';
import { sharedChromium } from './chromium.ts';

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true };

/** Chromium logs every refusal of the API, and a stream that ends, as an error. */
const API_REPLY = /^Failed to load resource.* \S+\/(?:api\/v1|auth)\//;

/** A tab in a profile of its own. Its test fails on a console error, a CSP violation or a request to another origin. */
export async function openTab(origins: string[], options: BrowserContextOptions = {}) {
  const context = await (await sharedChromium()).newContext({
    viewport: { width: 1280, height: 800 },
    locale: 'en-GB',
    timezoneId: 'UTC',
    reducedMotion: 'reduce',
    ...options,
  });
  context.setDefaultTimeout(20_000);
  const faults: string[] = [];
  context.on('weberror', (error) => faults.push(String(error.error().stack)));
  context.on('console', (message) => {
    const text = `${message.text()} ${message.location().url}`;
    if (message.type() === 'error' && (!API_REPLY.test(text) || text.includes('status of 500')))
      faults.push(text);
  });
  context.on('request', (request) => {
    if (!origins.includes(new URL(request.url()).origin)) faults.push(`A request to ${request.url()}`);
  });
  onTestFinished(async () => {
    const seen = [...faults];
    await context.close();
    expect(seen).toEqual([]);
  });
  return Object.assign(await context.newPage(), { faults });
}

/**
 * The app of `openTestApp` on a loopback port, with the built page. The page takes its time from the
 * test's clock when it loads, and from each event.
 */
export async function openSite(options: Parameters<typeof openTestApp>[0] = {}) {
  const listener = await listen('127.0.0.1', 0);
  onTestFinished(() => listener.close());
  const site = await openTestApp({ pageFile, ...options });
  listener.answerWith((request) => site.app.fetch(request));
  const { url } = listener;

  /** Opens a view, such as `/leases`, signed in as one of the site's clients, and waits until it is live. */
  async function visit(who: { token: string }, view = '/', tab: BrowserContextOptions = {}) {
    const page = await openTab([url], tab);
    const headers = { authorization: `Bearer ${who.token}`, 'x-requested-with': 'leasehold' };
    await page.request.post(`${url}/auth/session`, { headers, failOnStatusCode: true });
    await page.goto(`${url}/#${view}`);
    await page.locator('.live-sign[data-state=live]').waitFor();
    return page;
  }

  return { ...site, url, visit };
}

/** Waits until the element's text has this in it. */
export function expectText(locator: Locator, text: string | RegExp) {
  return expect.poll(async () => (await locator.allInnerTexts()).join('\n')).toMatch(text);
}

/** Runs axe on the page as it is, and checks that it does not scroll sideways. */
export async function expectAccessible(page: Page) {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    'axe.run({ preload: false, resultTypes: ["violations"] })',
  );
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(
    serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
  ).toEqual([]);
  expect(await page.evaluate('document.documentElement.scrollWidth - innerWidth')).toBeLessThanOrEqual(0);
}
