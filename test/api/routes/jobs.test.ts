import { expect, test } from 'vitest';
import { jobSchema } from '../../../src/model/wire/jobs.ts';
import { at, oneHost, openTestApp } from '../../support/app.ts';

test('a job borrows booked capacity, is warned, hands it back and resumes', async () => {
  const { admin, hosts, program, advance } = await openTestApp();
  await hosts(1);
  await admin.leases.create(oneHost(1, 2));
  const { jobs } = await program('speech');
  const job = await jobs.create({ resources: { cpu: 2 }, notice: '6m' });
  expect(jobSchema.parse(job)).toEqual(job);
  expect(job).toMatchObject({
    status: 'running',
    allocations: [{ provider: 'h1', resources: { cpu: 2 } }],
    notice: 'PT6M',
    guaranteedUntil: at(0.1),
    expectedUntil: at(1),
    deadline: null,
  });
  await expect(jobs.release(job.id)).rejects.toMatchObject({ code: 'conflict' });
  await advance(54 * 60);
  expect(await jobs.get(job.id)).toMatchObject({
    status: 'reclaiming',
    deadline: at(1),
    reason: expect.any(String),
  });
  const released = await jobs.release(job.id, { checkpoint: 'step-400' });
  expect(released).toMatchObject({ status: 'shelved', allocations: [], checkpoint: 'step-400', reclaims: 1 });
  await advance(6 * 60);
  await advance(3600);
  expect((await jobs.list({ status: 'running' })).items).toMatchObject([{ id: job.id, runningSince: at(2) }]);
  expect((await jobs.finish(job.id)).status).toBe('finished');
});

test('a job is renamed, renewed and cancelled, and then still found', async () => {
  const { admin, hosts, advance } = await openTestApp();
  await hosts(1);
  const { id, version } = await admin.jobs.create({ renewWithin: '1h', labels: { a: 1 } });
  const renamed = await admin.jobs.update(id, { name: 'sweep', labels: { b: 2 } }, { ifMatch: version });
  expect([renamed.name, renamed.labels]).toEqual(['sweep', { a: 1, b: 2 }]);
  await advance(1800);
  expect((await admin.jobs.renew(id)).renewBy).toBe(at(1.5));
  const cancelled = await admin.jobs.delete(id);
  expect(await admin.jobs.delete(id)).toEqual(cancelled);
  expect((await admin.jobs.list({ name: 'sweep', status: 'cancelled' })).items).toEqual([cancelled]);
});

test('a job that nothing could ever hold is no-capacity', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(1);
  await expect(admin.jobs.create({ count: 2 })).rejects.toMatchObject({ status: 409, code: 'no-capacity' });
});
