import { describe, expect, it } from 'vitest';
import { at, openTestApp } from '../../support/app.ts';

const MODELS = { a: 'V100', b: 'RTX3090', c: 'RTX3090', mixed: undefined };
const PAIR = { project: 'vision', count: 2, resources: { gpu: 1 } };

async function openLab(owner?: string) {
  const site = await openTestApp();
  await site.admin.projects.put('vision');
  await site.admin.projects.put('speech');
  for (const [name, model] of Object.entries(MODELS))
    await site.admin.providers.put(name, { resources: { gpu: 2 }, labels: model ? { model } : {}, owner });
  return site;
}

const hostsOf = ({ allocations }) => allocations.map(({ provider }) => provider).sort();

describe.each(['borrower', 'owner', 'inside'])('a job that runs as %s', (kind) => {
  async function open() {
    const { admin } = await openLab(kind === 'owner' ? 'vision' : undefined);
    const whole = { project: 'vision', start: 'now', duration: '1h', reservations: [{ count: 4 }] };
    const lease = kind === 'inside' ? (await admin.leases.create(whole)).id : undefined;
    return (terms) => admin.jobs.create({ ...PAIR, lease, ...terms });
  }

  it('keeps its copies apart', async () => {
    const job = await (await open())({ apart: 'host' });
    expect(job.apart).toBe('host');
    expect(new Set(hostsOf(job)).size).toBe(2);
  });

  it('keeps both rules at once', async () => {
    expect(hostsOf(await (await open())({ apart: 'host', together: 'model' }))).toEqual(['b', 'c']);
  });

  it('waits, and does not break a rule', async () => {
    const submit = await open();
    await submit({ where: 'name=b' });
    expect((await submit({ count: 3, together: 'model' })).status).toBe('queued');
  });

  it('is refused if no providers could keep the rule', async () => {
    await expect((await open())({ count: 3, apart: 'model' })).rejects.toThrow(
      /each with another model.* hold 2/,
    );
  });
});

it('expects a gang to start when its rule can be kept, and keeps that room for it', async () => {
  const { admin, advance } = await openLab();
  await admin.jobs.create({ ...PAIR, where: 'name=b', duration: '2h' });
  const gang = await admin.jobs.create({ ...PAIR, apart: 'host', together: 'model', duration: '1h' });
  expect(await admin.jobs.get(gang.id)).toMatchObject({ status: 'queued', expectedStart: at(2) });
  await advance(7200);
  expect(hostsOf(await admin.jobs.get(gang.id))).toEqual(['b', 'c']);
});

it('lets an owner take its room from the fewest borrowers', async () => {
  const { admin } = await openLab('vision');
  await admin.jobs.create({ project: 'speech', where: 'name=a', resources: { gpu: 1 } });
  const job = await admin.jobs.create({ ...PAIR, together: 'model' });
  expect(job.status).toBe('running');
  expect(hostsOf(job)).not.toContain('a');
});
