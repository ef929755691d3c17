import { describe, expect, it } from 'vitest';
import {
  deleteProvider,
  patchProvider,
  putProvider,
} from '../../../../src/scheduler/commands/providers/commands.ts';
import { admin, host, hosts, refusalOf, Site } from '../../../support/site.ts';
import { driver } from './support.ts';

function registered() {
  const site = new Site(hosts(1));
  const push = (fields) =>
    site.call(putProvider, driver, host('own', { resources: { gpu: 2 }, ...fields })).record;
  push({ labels: { model: 'T4', kernel: '6.1' } });
  return { site, push, set: (patch) => site.call(patchProvider, admin, 'own', patch) };
}

describe("a driver's write", () => {
  it('leaves alone what an administrator set', () => {
    const { push, set } = registered();
    const byHand = { owner: 'red', status: 'draining', downItems: { gpu: ['1'] }, cleaningSeconds: 5 };
    set({ ...byHand, labels: { rack: 'r1', model: 'Tesla T4' } });
    push({ resources: { gpu: 1 } });
    const pushed = push({ labels: { model: 'T4', rack: 'unknown', os: 'linux' } });
    expect(pushed).toMatchObject({ ...byHand, driver: 'd' });
    expect(pushed.labels).toEqual({ model: 'Tesla T4', rack: 'r1', os: 'linux' });
  });

  it('brings a draining provider back as draining', () => {
    const { push, set } = registered();
    set({ status: 'draining' });
    expect([
      push({ status: 'down' }).status,
      set({ labels: { a: 1 } }).status,
      push({ status: 'up' }).status,
    ]).toEqual(['down', 'down', 'draining']);
  });

  it('changes nothing when it says nothing new', () => {
    expect(registered().push({ labels: { kernel: '6.1', model: 'T4' } }).version).toBe(1);
  });

  it.each([
    { owner: 'red' },
    { status: 'draining' },
    { downItems: { gpu: ['0'] } },
    { driver: 'other' },
    { cleaningSeconds: 9 },
  ])('may not set %o', (fields) => {
    expect(refusalOf(() => registered().push(fields)).code).toBe('forbidden');
  });

  it('does not reach the providers of others', () => {
    const { site } = registered();
    const attempts = [
      () => site.call(putProvider, driver, host('h1')),
      () => site.call(patchProvider, driver, 'h1', {}),
      () => site.call(deleteProvider, driver, 'h1'),
    ];
    expect(attempts.map((attempt) => refusalOf(attempt).code)).toEqual([
      'forbidden',
      'forbidden',
      'forbidden',
    ]);
  });
});
