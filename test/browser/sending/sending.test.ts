import type { Page, Route } from 'playwright-core';
import { expect, test } from 'vitest';
import { problemOf } from '../../../src/api/http/refusals.ts';
import { overloaded } from '../../../src/ledger/failures.ts';
import { at } from '../../support/app.ts';
import { expectText } from '../harness.ts';
import { answer, press } from '../holdings/lab.ts';
import { boardOn, TOMORROW } from '../timeline/board.ts';
import { dragging, FORMS, openLab } from './forms.ts';

const TIMEOUT_MS = 30_000;

/** Gives each change that the page sends to the next handler in `faults`. With none left, it goes through. */
async function interceptChanges(page: Page) {
  const faults: ((route: Route) => unknown)[] = [];
  await page.route('**/api/v1/**', (route) => {
    const fault = route.request().headers()['idempotency-key'] && faults.shift();
    return fault ? fault(route) : route.continue();
  });
  return faults;
}

const loseReply = (route: Route) => route.fetch().then(() => route.abort());

test.each(Object.keys(FORMS))('%s: a concurrent edit, a hung request and a lost reply', async (name) => {
  const lab = await openLab();
  const { view, open, send, resend, meddle, result } = await FORMS[name]!(lab);
  const position = async () => (await lab.admin.providers.list({ limit: 1 })).seq;
  const page = await lab.visit(lab.ada, view);
  const body = page.locator('body');
  await page.clock.install();
  const faults = await interceptChanges(page);
  let attempts = 0;
  async function attempt() {
    const how = attempts++ > 0 && resend ? resend : send;
    await page.locator('button[aria-busy=true]').waitFor({ state: 'detached' });
    await (typeof how === 'string' ? answer(page, how) : how(page));
  }
  await open?.(page);
  let before = await position();

  if (meddle) {
    faults.push(async (route) => {
      await meddle[0]();
      before = await position();
      await route.continue();
    });
    await attempt();
    await expectText(body, 'changed meanwhile');
    await expectText(body, meddle[1]);
    // A button outside a dialog acts on the record that the page shows, so the page must catch up first.
    if (typeof send !== 'string' && !resend) await page.reload().then(() => open?.(page));
  }

  const hung = new Promise<Route>((caught) => faults.push(caught));
  await attempt();
  const key = (await hung).request().headers()['idempotency-key'];
  await expectText(body, 'Sending…');
  await page.clock.fastForward(TIMEOUT_MS);
  await expectText(body, 'it may have been saved');
  expect(await position()).toBe(before);

  const replies: { key: string | undefined; isOk: boolean; position: number }[] = [];
  const pass = (isLost: boolean) => async (route: Route) => {
    const response = await route.fetch();
    replies.push({
      key: route.request().headers()['idempotency-key'],
      isOk: response.ok(),
      position: await position(),
    });
    await (isLost ? route.abort() : route.fulfill({ response }));
  };
  faults.push(pass(true), pass(false));
  await attempt();
  await expect.poll(() => replies.length).toBe(2);
  expect(replies[0]!.position).toBeGreaterThan(before);
  expect(replies).toEqual(Array(2).fill({ key, isOk: true, position: replies[0]!.position }));
  await expect.poll(() => body.innerText()).not.toMatch(/Sending…|may have been saved|changed meanwhile/);
  if (result) await expectText(body, result);
});

// Undo can be pressed only once, so it cannot be a row of `FORMS`. Each fault gets a drag of its own.
test.each<[string, [string, number]]>([
  ['undo a drag', ['h1', 36]],
  ['undo a change of host', ['h3', 30]],
])('%s: a lost reply, a hung request and a concurrent edit', async (_, to) => {
  const { admin, ada, lease, visit } = await openLab();
  const from: [string, number] = ['h1', 30];
  await ada.leases.update(lease.id, { reservations: [{ id: lease.reservations[0]!.id, where: 'cpu=8' }] });
  const page = await visit(ada, TOMORROW);
  const body = page.locator('body');
  await page.clock.install();
  const faults = await interceptChanges(page);
  const stored = () => ada.leases.get(lease.id);
  async function undo(drag: (page: Page) => Promise<void>, fault: (route: Route) => unknown) {
    await drag(page);
    await page.getByRole('button', { name: 'Undo' }).waitFor();
    const dragged = await stored();
    faults.push(fault);
    await press(page, 'Undo');
    return dragged;
  }

  const bar = page.getByRole('button', { name: /^train/ });
  const place = await bar.boundingBox();
  const { version } = await undo(dragging(from, to), loseReply);
  await expectText(body, 'train is back');
  expect(await stored()).toMatchObject({
    start: at(28),
    version: version + 1,
    reservations: [{ allocations: [{ provider: 'h1' }] }],
  });
  await expect.poll(() => bar.boundingBox()).toEqual(place);

  const dragged = await undo(dragging(from, to), () => undefined);
  await expect.poll(() => faults).toEqual([]);
  await expectText(body, 'Sending…');
  await page.clock.fastForward(TIMEOUT_MS);
  await expectText(body, 'it may have been saved');
  expect(await stored()).toEqual(dragged);

  await undo(dragging(to, from), async (route) => {
    await admin.leases.update(lease.id, { end: at(33) });
    await route.continue();
  });
  await expectText(body, /changed meanwhile.*End: .*08:00 → .*09:00/);
  expect(await stored()).toMatchObject({ start: at(28), end: at(33) });
});

test('an open dialog never undoes a change that the page has since shown', async () => {
  const { admin, ada, lease, visit } = await openLab();
  const page = await visit(ada, `/leases/${lease.id}`);
  for (const [hours, typed] of [
    [38, undefined],
    [40, '2027-03-02T09:00'],
  ] as const) {
    await press(page, 'Change times');
    await admin.leases.update(lease.id, { end: at(hours) });
    await expectText(page.getByRole('definition'), `${hours - 24}:00`);
    if (typed) await page.getByLabel('End', { exact: true }).fill(typed);
    await answer(page, 'Save');
    if (typed) await expectText(page.getByRole('alert'), /End: .*14:00 → .*16:00/);
    else await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect((await ada.leases.get(lease.id)).end).toBe(at(hours));
  }
});

test('a booking whose replies were lost is made once after a reload, and anew once it is cancelled', async () => {
  const { ada, lease, visit } = await openLab();
  const page = await visit(ada, `/leases/${lease.id}`);
  await page.clock.install();
  const faults = await interceptChanges(page);
  const pending = async () =>
    (await ada.leases.list({ status: 'pending' })).items.filter(({ id }) => id !== lease.id);
  await ada.leases.update(lease.id, { reservations: [{ id: lease.reservations[0]!.id, where: 'cpu=8' }] });
  async function bookAgain(expected: string) {
    await page.evaluate(`location.hash = '/leases/${lease.id}'`);
    await page.reload();
    await press(page, 'Book again');
    await answer(page, 'Book');
    await expectText(page.locator('body'), expected);
  }
  for (const cancels of [false, true]) {
    faults.push(loseReply, loseReply, loseReply);
    await bookAgain('it may have been saved');
    const [first] = await pending();
    if (cancels) await ada.leases.delete(first!.id);
    await bookAgain('Booked for');
    const booked = await pending();
    expect(booked.map(({ id }) => id === first!.id)).toEqual([!cancels]);
    await ada.leases.delete(booked[0]!.id);
  }
});

test('a dialog that is closed after sending says so, and its refusal is still shown', async () => {
  const { admin, ada, lease, visit } = await openLab();
  const page = await visit(ada, `/leases/${lease.id}`);
  const faults = await interceptChanges(page);
  const delayed = new Promise<Route>((caught) => faults.push(caught));
  await press(page, 'Extend');
  await answer(page, 'Extend');
  await answer(page, 'Stop waiting');
  await page.getByText('It has been sent already').waitFor();
  await admin.leases.update(lease.id, { name: 'other' });
  await (await delayed).continue();
  await page.getByText('nothing was done. Name: train → other.').waitFor();
});

test('a drag is undone', async () => {
  const { ada, lease, visit } = await openLab();
  const { page, drag } = boardOn(await visit(ada, TOMORROW), 24);
  await page.getByRole('button', { name: /^train/ }).waitFor();
  await drag(['h1', 30], ['h1', 36]);
  await page.mouse.up();
  await press(page, 'Undo');
  await page.getByText('train is back at').waitFor();
  expect(await ada.leases.get(lease.id)).toMatchObject({
    start: at(28),
    end: at(32),
    version: lease.version + 2,
  });
});

test('a search that hangs shows its progress, and then gives up', async () => {
  const { ada, visit } = await openLab();
  const page = await visit(ada, '/find');
  await page
    .getByRole('button', { name: /^Choose the offer/ })
    .first()
    .waitFor();
  await page.clock.install();
  const hung = new Promise((caught) => page.route('**/api/v1/offers', caught));
  await page.getByLabel('For how long').fill('3');
  await hung;
  await expectText(page.getByRole('main'), 'Looking for offers…');
  await page.clock.fastForward(TIMEOUT_MS);
  await expectText(page.getByRole('alert'), 'The server did not answer');
});

test('a change that the server did not run gives the cause, unless an attempt is still in doubt', async () => {
  const { ada, lease, visit } = await openLab();
  const page = await visit(ada, `/leases/${lease.id}`);
  const faults = await interceptChanges(page);
  const busy = (route: Route) => route.fulfill({ status: 503, json: problemOf(overloaded()) });
  await press(page, 'Extend');
  faults.push(busy, busy, busy);
  await answer(page, 'Extend');
  await expectText(page.getByRole('alert'), 'too busy, so this was not done');
  faults.push((route) => route.abort(), busy, busy);
  await answer(page, 'Extend');
  await expectText(page.getByRole('alert'), 'it may have been saved');
});
