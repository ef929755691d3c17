// Every form, button and drag of the page that changes something. Add a row for each new one.
import type { Page } from 'playwright-core';
import { at, oneHost } from '../../support/app.ts';
import { openSite } from '../harness.ts';
import { answer, press } from '../holdings/lab.ts';
import { boardOn, leaseOn, TOMORROW } from '../timeline/board.ts';

const KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl laptop';

/** One of everything that a form changes. Ada is an administrator, so that she can open every form. */
export async function openLab() {
  const site = await openSite();
  const { admin } = site;
  await site.hosts(4);
  const ada = await site.person('ada', { vision: 'member' });
  await site.person('bo', { vision: 'member' });
  await admin.users.update('ada', { admin: true });
  const lease = await ada.leases.create(leaseOn(['h1'], 28, 32, 'train'));
  return { ...site, ada, lease };
}

export type Lab = Awaited<ReturnType<typeof openLab>>;

export interface Form {
  readonly view: string;
  /** Opens the form, and fills it in. */
  readonly open?: (page: Page) => Promise<unknown>;
  /** The dialog's button that sends the change, or the steps that do. */
  readonly send: string | ((page: Page) => Promise<unknown>);
  /** The same for each further attempt, if it differs. */
  readonly resend?: string;
  /** Someone else's edit of the same record, and what the page must then say. A new record has none. */
  readonly meddle?: readonly [edit: () => Promise<unknown>, shown: RegExp];
  /** What the page must show in the end, if a repeated reply does not have it. */
  readonly result?: RegExp;
}

/** Presses a button, and fills in fields of the dialog that it opens. */
function opening(button: string, fields: Record<string, string> = {}, next?: string) {
  return async (page: Page) => {
    await press(page, button);
    for (const [label, value] of Object.entries(fields))
      await page.getByRole('dialog').getByLabel(label, { exact: true }).fill(value);
    if (next) await answer(page, next);
  };
}

async function transferring(page: Page) {
  await press(page, 'Transfer');
  await page.getByRole('dialog').getByLabel('New holder').selectOption({ label: 'The project admin' });
}

const pressing = (button: string) => (page: Page) => press(page, button);

export function dragging(from: [string, number], to: [string, number]) {
  return async (page: Page) => {
    await page.getByRole('button', { name: /^train/ }).waitFor();
    await boardOn(page, 24).drag(from, to);
    await page.mouse.up();
  };
}

function onLease({ admin, lease }: Lab, id = lease.id) {
  return {
    view: `/leases/${id}`,
    meddle: [() => admin.leases.update(id, { name: 'other' }), /Name: .* → other/],
  } as const;
}

/** A lease that has started, and that can be extended until `train` starts. */
async function onStarted(lab: Lab, renewWithin?: string) {
  const { id } = await lab.ada.leases.create({ ...leaseOn(['h1'], 0, 20), renewWithin });
  await lab.advance(600);
  return onLease(lab, id);
}

function onDrawn({ admin, lease }: Lab) {
  return {
    view: TOMORROW,
    resend: 'Try again',
    meddle: [() => admin.leases.update(lease.id, { end: at(33) }), /End: .*08:00 → .*09:00/],
  } as const;
}

async function onSeries({ ada }: Lab, holdFor?: string) {
  const { id } = await ada.series.create({
    ...oneHost(50, 51),
    repeat: 'FREQ=DAILY;COUNT=2',
    timeZone: 'UTC',
    holdFor,
  });
  return {
    view: `/leases/series/${id}`,
    meddle: [() => ada.series.update(id, { name: 'other' }), /Name: none → other/],
  } as const;
}

async function onJob({ ada }: Lab, notice?: string) {
  const { id } = await ada.jobs.create({ notice });
  return {
    view: `/jobs/${id}`,
    meddle: [() => ada.jobs.update(id, { name: 'other' }), /Name: none → other/],
  } as const;
}

async function onHost({ admin }: Lab, status?: 'down') {
  await admin.providers.update('h4', { status });
  return {
    view: '/site/inventory/h4',
    meddle: [() => admin.providers.update('h4', { labels: { rack: 'r9' } }), /Labels: none → rack: r9/],
  } as const;
}

async function onPerson({ admin }: Lab, disabled = false) {
  await admin.users.update('bo', { disabled });
  return {
    view: '/site/people',
    meddle: [() => admin.users.update('bo', { login: 'bob' }), /Login: none → bob/],
  } as const;
}

function onAccount({ admin }: Lab) {
  return {
    view: '/account',
    meddle: [() => admin.users.update('ada', { login: 'al' }), /Login: none → al/],
  } as const;
}

async function onProject({ admin }: Lab, view = '/site/projects/speech') {
  const limits = [{ maxDuration: '1d' }];
  await admin.projects.put('speech', { limits });
  return {
    view,
    meddle: [
      () => admin.projects.update('speech', { limits: [...limits, { maxAhead: '2d' }] }),
      /Limit 2: none → .*2 days ahead/,
    ],
  } as const;
}

async function onRates({ admin }: Lab) {
  const rates = (leased: number) => ({ currency: 'EUR', items: [{ class: 'cpu', leased, borrowed: 0 }] });
  await admin.rates.put(rates(1));
  return {
    view: '/site/accounts/rates',
    meddle: [() => admin.rates.put(rates(7)), /CPUs: 1 leased.* → 7 leased/],
  } as const;
}

/** An entry of Bo's that waits for approval, or one of Ada's. */
async function onEntry({ admin, ada }: Lab, user: string) {
  await admin.projects.update('vision', { limits: [{ maxDuration: '5h' }] });
  await ada.waitlist.create({ ...oneHost(5, 15), project: 'vision', user, name: 'long' });
  return { view: '/leases/waitlist' };
}

/** A search for every host. At hour 29, `train` has one of them. */
const searchForAll = (hour: number) => `/find?what=hosts&count=4&for=2h&start=${at(hour)}`;

async function after(setUp: Promise<unknown>, view: string) {
  await setUp;
  return { view };
}

export const FORMS: Record<string, (lab: Lab) => Form | Promise<Form>> = {
  'book an offer': () => ({
    view: '/find',
    open: (page) =>
      page
        .getByRole('button', { name: /^Choose the offer/ })
        .first()
        .click(),
    send: 'Book',
  }),
  'wait for a booking': () => ({ view: searchForAll(29), send: pressing('Wait for it') }),
  'take the earliest and move up': () => ({
    view: searchForAll(29),
    send: pressing('Take the earliest and move up'),
  }),
  'displace others': async ({ ada }) => ({
    ...(await after(ada.leases.create({ ...oneHost(50, 52), user: 'bo' }), searchForAll(50))),
    open: opening('Displace others…', { Reason: 'urgent' }),
    send: 'Displace and book',
  }),
  'approve an entry': async (lab) => ({
    ...(await onEntry(lab, 'bo')),
    send: pressing('Approve long'),
    resend: 'Try again',
  }),
  'decline an entry': async (lab) => ({
    ...(await onEntry(lab, 'bo')),
    open: opening('Decline long'),
    send: 'Decline',
  }),
  'withdraw an entry': async (lab) => ({
    ...(await onEntry(lab, 'ada')),
    open: opening('Withdraw long'),
    send: 'Withdraw',
  }),
  'let a lease move up': (lab) => ({ ...onLease(lab), open: opening('Move up'), send: 'Save' }),
  'draw a booking': () => ({ view: TOMORROW, open: dragging(['h2', 36], ['h2', 40]), send: 'Book' }),
  'drag a lease': (lab) => ({ ...onDrawn(lab), send: dragging(['h1', 30], ['h1', 36]) }),
  'drag its end': (lab) => ({ ...onDrawn(lab), send: dragging(['h1', 31.9], ['h1', 37.9]) }),
  'drag it to another host': async (lab) => {
    await lab.ada.leases.update(lab.lease.id, {
      reservations: [{ id: lab.lease.reservations[0]!.id, where: 'cpu=8' }],
    });
    return { ...onDrawn(lab), send: dragging(['h1', 30], ['h3', 30]) };
  },
  'end a lease earlier': async ({ ada, admin }) => {
    const { id } = await ada.leases.create(leaseOn(['h2'], 0, 30));
    return {
      view: TOMORROW,
      open: dragging(['h2', 29.9], ['h2', 26.9]),
      send: 'End earlier',
      meddle: [() => admin.leases.update(id, { end: at(31) }), /End: .*06:00 → .*07:00/],
    };
  },
  'rename a lease': (lab) => ({ ...onLease(lab), open: opening('Rename', { Name: 'mine' }), send: 'Save' }),
  'extend a lease': (lab) => ({ ...onLease(lab), open: opening('Extend'), send: 'Extend' }),
  'change its times': (lab) => ({
    ...onLease(lab),
    open: opening('Change times', { End: '2027-03-02T12:00' }),
    send: 'Save',
  }),
  'hand it out': (lab) => ({ ...onLease(lab), open: opening('Hand out', { h1: 'bo' }), send: 'Save' }),
  'transfer it': (lab) => ({ ...onLease(lab), open: transferring, send: 'Transfer' }),
  'transfer a series': async (lab) => ({ ...(await onSeries(lab)), open: transferring, send: 'Transfer' }),
  'cancel it': (lab) => ({ ...onLease(lab), open: opening('Cancel lease'), send: 'Cancel lease' }),
  'book it again': (lab) => ({ view: onLease(lab).view, open: opening('Book again'), send: 'Book' }),
  'repeat it': (lab) => ({ view: onLease(lab).view, open: opening('Repeat'), send: 'Book the series' }),
  'confirm a hold': async (lab) => ({
    ...onLease(lab, (await lab.ada.leases.create({ ...oneHost(5, 6), holdFor: '1h' })).id),
    send: pressing('Confirm the hold'),
  }),
  'renew a lease': async (lab) => ({ ...(await onStarted(lab, '2h')), send: pressing('Renew now') }),
  'extend to the latest end': async (lab) => ({
    ...(await onStarted(lab)),
    send: pressing('Extend to Tue 2 Mar, 04:00'),
  }),
  'release a lease': async (lab) => ({
    ...(await onStarted(lab)),
    open: opening('Release'),
    send: 'Release now',
  }),
  'rename a series': async (lab) => ({
    ...(await onSeries(lab)),
    open: opening('Rename', { Name: 'mine' }),
    send: 'Save',
  }),
  'change a series': async (lab) => ({
    ...(await onSeries(lab)),
    open: opening('Change times', { Start: '14:00' }),
    send: 'Save',
  }),
  'confirm a series': async (lab) => ({ ...(await onSeries(lab, '1h')), send: pressing('Confirm all') }),
  'cancel a series': async (lab) => ({
    ...(await onSeries(lab)),
    open: opening('Cancel series'),
    send: 'Cancel series',
  }),
  'finish a job': async (lab) => ({ ...(await onJob(lab)), open: opening('Finish'), send: 'Finish' }),
  'rename a job': async (lab) => ({
    ...(await onJob(lab)),
    open: opening('Rename', { Name: 'mine' }),
    send: 'Save',
  }),
  'cancel a job': async (lab) => ({ ...(await onJob(lab)), open: opening('Cancel job'), send: 'Cancel job' }),
  'release a job': async (lab) => {
    const job = await onJob(lab, '10m');
    await lab.ada.leases.create(leaseOn(['h1', 'h2', 'h3', 'h4'], 0, 1));
    return { ...job, open: opening('Release now'), send: 'Release now' };
  },
  'add an SSH key': (lab) => ({
    ...onAccount(lab),
    open: opening('Add a key', { 'Public key': KEY }),
    send: 'Add key',
  }),
  'remove an SSH key': async (lab) => {
    await lab.admin.users.update('ada', { sshKeys: [KEY] });
    return { ...onAccount(lab), open: opening('Remove laptop'), send: 'Remove' };
  },
  'set where notices go': (lab) => ({
    ...onAccount(lab),
    open: opening('Mail settings', { 'Mail notices to': 'ada@example.net' }),
    send: 'Save',
    meddle: [() => lab.admin.users.update('ada', { noticeEmail: 'other@example.net' }), /other@example.net/],
  }),
  "set a project's address": async ({ admin }) => {
    await admin.users.update('ada', { projects: { vision: 'lead' } });
    return {
      view: '/notices/project',
      open: opening('Set address', { Address: 'ci@example.org' }),
      send: 'Save',
    };
  },
  "ask to hear of a job's end": async (lab) => ({
    view: (await onJob(lab)).view,
    send: pressing('Tell me when it ends'),
  }),
  'make a token': () => ({
    view: '/account',
    open: opening('New token', { Name: 'laptop' }),
    send: 'Make token',
  }),
  'make a feed': () => ({ view: '/account', open: opening('New feed'), send: 'Make feed' }),
  'revoke a token': async ({ ada }) => ({
    ...(await after(ada.tokens.create({ name: 'old' }), '/account')),
    open: opening('Revoke old'),
    send: 'Revoke',
  }),
  'revoke a feed': async ({ ada }) => ({
    ...(await after(ada.feeds.create({ name: 'old' }), '/account')),
    open: opening('Revoke old'),
    send: 'Revoke',
  }),
  'help a member sign in': async ({ admin }) => ({
    ...(await after(admin.users.update('ada', { admin: false, projects: { vision: 'lead' } }), '/account')),
    open: (page) => page.getByLabel('Their user name').fill('bo'),
    send: pressing('Make a sign-in link'),
    result: /invite#lhi_/,
  }),
  'add a host': () => ({ view: '/site/inventory', open: opening('Add a host', { Name: 'g1' }), send: 'Add' }),
  'edit a host': async (lab) => ({
    ...(await onHost(lab)),
    open: opening('Edit', { 'Amount of cpu': '4' }),
    send: 'Save',
  }),
  'drain a host': async (lab) => ({ ...(await onHost(lab)), open: opening('Drain'), send: 'Drain' }),
  'take a host down': async (lab) => ({
    ...(await onHost(lab)),
    open: opening('Take down'),
    send: 'Take down',
  }),
  'put it back': async (lab) => ({ ...(await onHost(lab, 'down')), send: pressing('Put back in service') }),
  'delete a host': async (lab) => ({ ...(await onHost(lab)), open: opening('Delete'), send: 'Delete' }),
  'import hosts': async (lab) => ({
    view: '/site/import',
    open: (page) =>
      page
        .getByLabel('Or paste the list')
        .fill('name,cpus\nh4,4')
        .then(() => press(page, 'Preview')),
    send: pressing('Import 1 host'),
    meddle: [(await onHost(lab)).meddle[0], /nothing was imported/],
  }),
  'plan maintenance': () => ({
    view: '/site/maintenance',
    open: opening('Plan maintenance', { Hosts: 'h4' }, 'See who is affected'),
    send: 'Plan it',
  }),
  'call it off': async ({ admin }) => {
    await admin.maintenance.create({ where: 'name in (h3,h4)', start: at(5), end: at(6) });
    return {
      view: '/site/maintenance',
      open: opening('Call off'),
      send: 'Call off',
      meddle: [() => admin.providers.delete('h4'), /Hosts: h3 and h4 → h3/],
    };
  },
  'end maintenance now': async ({ admin }) => ({
    ...(await after(
      admin.maintenance.create({ where: 'name in (h3,h4)', start: at(0), end: at(6) }),
      '/site/maintenance',
    )),
    open: opening('End now'),
    send: 'End now',
    meddle: [() => admin.providers.delete('h4'), /Hosts: h3 and h4 → h3/],
  }),
  'add a person': () => ({
    view: '/site/people',
    open: opening('Add a person', { 'User name': 'cy' }),
    send: 'Add',
  }),
  'edit a person': async (lab) => ({
    ...(await onPerson(lab)),
    open: opening('Edit bo', { Email: 'bo@example.org' }),
    send: 'Save',
  }),
  'disable a person': async (lab) => ({
    ...(await onPerson(lab)),
    open: opening('Disable bo'),
    send: 'Disable',
  }),
  'enable a person': async (lab) => ({ ...(await onPerson(lab, true)), send: pressing('Enable bo') }),
  'remove a person': async (lab) => ({
    ...(await onPerson(lab, true)),
    open: opening('Remove bo'),
    send: 'Remove',
  }),
  'invite someone': () => ({
    view: '/site/invites',
    open: opening('Invite someone', { 'User name': 'cy' }),
    send: 'Make the link',
  }),
  'invite a known person': () => ({
    view: '/site/people',
    open: opening('Invite bo'),
    send: 'Make the link',
    result: /invite#lhi_/,
  }),
  'revoke an invite': async ({ admin }) => ({
    ...(await after(admin.invites.create({ user: 'bo' }), '/site/invites')),
    open: opening('Revoke the invite of bo'),
    send: 'Revoke',
  }),
  'add a project': () => ({
    view: '/site/projects',
    open: opening('Add a project', { Name: 'speech' }),
    send: 'Add',
  }),
  'delete a project': async (lab) => ({
    ...(await onProject(lab, '/site/projects')),
    open: opening('Delete speech'),
    send: 'Delete',
  }),
  'edit a limit': async (lab) => ({
    ...(await onProject(lab)),
    open: opening('Edit', { 'Longest lease': '3 days' }),
    send: 'Save',
  }),
  'add a limit': async (lab) => ({
    ...(await onProject(lab)),
    open: opening('Add a limit', { 'Longest lease': '3 days' }),
    send: 'Save',
  }),
  'add a site limit': ({ admin }) => ({
    view: '/site/projects',
    open: opening('Add a site limit', { 'Longest lease': '3 days' }),
    send: 'Save',
    meddle: [() => admin.siteLimits.put({ limits: [{ maxAhead: '2d' }] }), /Limit 1: none → .*2 days ahead/],
  }),
  'remove a limit': async (lab) => ({ ...(await onProject(lab)), open: opening('Remove'), send: 'Remove' }),
  'add a rate': async (lab) => ({
    ...(await onRates(lab)),
    open: opening('Add a rate', { Leased: '3' }),
    send: 'Save',
  }),
  'edit a rate': async (lab) => ({
    ...(await onRates(lab)),
    open: opening('Edit', { Leased: '3' }),
    send: 'Save',
  }),
  'remove a rate': async (lab) => ({ ...(await onRates(lab)), open: opening('Remove'), send: 'Remove' }),
  'add a driver': () => ({
    view: '/site/drivers',
    open: opening('Add a driver', { Name: 'lab' }),
    send: 'Make its token',
  }),
  'give it hosts': async ({ admin }) => ({
    ...(await after(admin.tokens.create({ role: 'driver', driver: 'lab' }), '/site/drivers')),
    open: opening('Give hosts to lab', { Hosts: 'h4' }, 'See which'),
    send: 'Give them',
  }),
  'revoke its tokens': async ({ admin }) => ({
    ...(await after(admin.tokens.create({ role: 'driver', driver: 'lab' }), '/site/drivers')),
    open: opening('Revoke the tokens of lab'),
    send: 'Revoke',
  }),
};
