// The ways out that Nova's fake driver cannot show, against a stand-in with one server.
import { describe, expect, it } from 'vitest';
import { actingWith } from '../../../src/drivers/loop/reconciler.ts';
import { type Disposal, disposalForLease, Evictor } from '../../../src/drivers/openstack/nova/eviction.ts';
import { Servers } from '../../../src/drivers/openstack/nova/servers.ts';
import { Cloud } from '../../../src/drivers/openstack/rest/cloud.ts';
import { findCredentials } from '../../../src/drivers/openstack/rest/credentials.ts';

const TASK = 'OS-EXT-STS:task_state';
const BORROWER: Disposal = { reason: 'r', action: 'shelve', borrowed: { deadline: 0, patientUntil: 60 } };
const LEASE: Disposal = { reason: 'r', action: 'shelve' };
const SAVE_AND_DELETE: Disposal = { reason: 'r', action: 'delete', snapshotFor: 'r1' };

/**
 * `shelve` is Nova's answer to a shelve. After a 202 the server is as it was, as when its compute has failed.
 * `actions` is Nova's record of the server, newest first.
 */
function openNova({
  fields = {},
  actions = [] as string[],
  imageStatus = 'active',
  shelve = [202, ''] as [number, string],
} = {}) {
  const server = {
    id: 's',
    tenant_id: 'p',
    status: 'ACTIVE',
    image: { id: 'i' },
    'OS-SRV-USG:launched_at': 'then',
    ...fields,
  };
  const images: object[] = [];
  const done: string[] = [];
  const catalog = ['compute', 'image'].map((type) => ({
    type,
    endpoints: [{ interface: 'public', url: 'http://cloud.test' }],
  }));
  const token = { issued_at: '2027-01-01', expires_at: '2027-01-02', project: { id: 'admin' }, catalog };
  const send: typeof fetch = async (url, { method, body } = {}) => {
    const sent = JSON.parse(String(body ?? '{}'));
    if (method === 'PATCH') done.push(`give the image to ${sent[0].value}`);
    if (String(url).endsWith('/action')) done.push(...Object.keys(sent));
    if (sent.lock) Object.assign(server, sent.lock);
    if (sent.createImage)
      images.push({ id: 'saved', owner: 'admin', status: imageStatus, ...sent.createImage.metadata });
    if ('shelve' in sent) return Response.json({ message: shelve[1] }, { status: shelve[0] });
    return Response.json(
      { token, server, images, instanceActions: actions.map((action) => ({ action })) },
      { headers: { 'x-subject-token': 't' } },
    );
  };
  const cloud = new Cloud(
    findCredentials({
      OS_AUTH_URL: 'http://cloud.test',
      OS_USERNAME: 'a',
      OS_PASSWORD: 'b',
      OS_PROJECT_NAME: 'c',
    }),
    send,
  );
  const servers = new Servers(cloud.compute);
  const evictor = new Evictor(cloud, servers, 'pool');
  /** Makes a pass at each of these times, and returns the last one's obstacle. */
  async function evict(disposal: Disposal, times: number[], isHostDead = false) {
    let obstacle: string | undefined;
    for (const now of times) {
      const pass = { now, isDryRun: false, act: actingWith(() => {}, false), lookAgain() {} };
      obstacle = await evictor.evict(pass, await servers.reread('s'), disposal, isHostDead);
    }
    return obstacle;
  }
  return { done, evict };
}

it.each([
  [{ leaseEnded: true }, ['forceDelete']],
  [{}, ['lock', 'shelve']],
])('follows the site’s choice to delete only at the end of a lease: %o', async (grant, steps) => {
  const { done, evict } = openNova();
  await evict(disposalForLease('r1', grant, 'delete', 'host'), [0]);
  expect(done).toEqual(steps);
});

describe('a server that is to be saved and deleted', () => {
  it.each([
    [
      'is deleted once its owner has the image',
      {},
      ['lock', 'createImage', 'give the image to p', 'forceDelete'],
    ],
    ['is shelved if the image has no data', { imageStatus: 'queued' }, ['lock', 'createImage', 'shelve']],
    ['is shelved if it boots from a volume', { fields: { image: '' } }, ['lock', 'shelve', 'shelve']],
  ])('%s', async (_, options, steps) => {
    const { done, evict } = openNova(options);
    await evict(SAVE_AND_DELETE, [0, 1]);
    expect(done).toEqual(steps);
  });
});

describe('a server that Nova refuses to shelve', () => {
  const shelve: [number, string] = [409, 'not supported for vTPM-enabled instance'];

  it('is deleted if it is a borrower', async () => {
    const { done, evict } = openNova({ shelve });
    await evict(BORROWER, [0, 1]);
    expect(done).toEqual(['lock', 'shelve', 'forceDelete']);
  });

  it('is kept if it is a lease’s, and tried again later', async () => {
    const { done, evict } = openNova({ shelve });
    expect(await evict(LEASE, [0, 1, 299])).toContain('cannot be shelved: not supported for vTPM');
    await evict(LEASE, [300]);
    expect(done).toEqual(['lock', 'shelve', 'shelve']);
  });
});

describe('a borrower', () => {
  it('that has broken since its last shelve is deleted', async () => {
    const { done, evict } = openNova({
      fields: { status: 'ERROR' },
      actions: ['unshelve', 'unlock', 'shelve'],
    });
    await evict(BORROWER, [0]);
    expect(done).toEqual(['forceDelete']);
  });

  it('that is busy is deleted only when the margin is over', async () => {
    const { done, evict } = openNova({ fields: { [TASK]: 'image_uploading' } });
    await evict(BORROWER, [0, 59]);
    expect(done).toEqual(['lock']);
    await evict(BORROWER, [60]);
    expect(done).toEqual(['lock', 'forceDelete']);
  });

  it.each([
    ['failed to shelve it 3 times', {}, false],
    ['over quota', { shelve: [403, 'over quota'] }, false],
    ['has been shelving for 15 minutes', { fields: { [TASK]: 'shelving' } }, false],
    ['while its host is down', {}, true],
    ['its status is ERROR', { fields: { status: 'ERROR' }, actions: ['unlock', 'shelve', 'lock'] }, false],
  ])('is not deleted for a fault of the cloud: %s', async (cause, options, isHostDead) => {
    const { done, evict } = openNova(options);
    expect(await evict(BORROWER, [0, 900, 901, 902, 903], isHostDead)).toContain(cause);
    expect(done).not.toContain('forceDelete');
  });
});
