import { describe, expect, it } from 'vitest';
import { openCli } from '../harness.ts';

describe('jobs', () => {
  it('borrows a booked host, hands it back, and resumes after the lease', async () => {
    const cli = await openCli();
    await cli.hosts(1);
    await cli.text('book --start "in 1h" --for 1h --name pretrain');
    expect(await cli.text('jobs submit --cpus 4 --name sweep')).toMatch(
      /It is running[\s\S]*Needed back +Mon/,
    );
    await cli.advance(3480);
    expect(await cli.text('jobs show sweep')).toMatch(
      /Deadline +Mon 2027-03-01 02:00 Europe\/Paris \(in 2m\)/,
    );
    expect(await cli.json('jobs release sweep --checkpoint s3://a')).toMatchObject({ status: 'shelved' });
    await cli.advance(120);
    expect(await cli.text('leases')).toMatch(/pretrain +admin +active/);
    await cli.advance(3600);
    expect(await cli.json('jobs show sweep')).toMatchObject({ status: 'running', checkpoint: 's3://a' });
    expect(await cli.text('jobs finish sweep')).toMatch(/is now finished/);
  });

  it('passes on every setting, and edits, renews and cancels', async () => {
    const cli = await openCli();
    await cli.hosts(1);
    const flags = '--for 2h --notice 1m --min-run 5m --on-reclaim stop --priority -3 --renew-within 10m';
    expect(await cli.json(`jobs submit --name a -l x=1 ${flags}`)).toMatchObject({
      duration: 'PT2H',
      notice: 'PT1M',
      minRun: 'PT5M',
      onReclaim: 'stop',
      priority: -3,
    });
    expect((await cli.json('jobs edit a --name b --remove-label x')).labels).toEqual({});
    await cli.advance(60);
    expect(await cli.json('jobs renew b')).toMatchObject({ renewBy: '2027-03-01T00:11:00Z' });
    expect(await cli.text('jobs')).toMatch(/b +admin +running +1 host +h1/);
    expect(await cli.text('jobs cancel b')).toMatch(/is now cancelled/);
  });
});

describe('events', () => {
  it('lists by type, after a number, or the latest few', async () => {
    const cli = await openCli();
    await cli.hosts(20);
    await cli.text('book -s tomorrow -f 1h');
    const seqs = async (flags: string) => (await cli.json(`events ${flags}`)).items.map(({ seq }) => seq);
    expect(await seqs('--type lease')).toEqual([21]);
    expect(await seqs('--after 19')).toEqual([20, 21]);
    expect(await seqs('--last 2 --type provider.*')).toEqual([19, 20]);
  });

  it('follows, a line of JSON for each event, until nobody reads', async () => {
    const cli = await openCli();
    await cli.hosts(2);
    const closing = new AbortController();
    const types: string[] = [];
    let booking: Promise<unknown> | undefined;
    const out = (line: string) => {
      types.push(JSON.parse(line).type);
      if (booking) closing.abort();
      booking ??= cli.text('book -s tomorrow -f 1h');
    };
    await cli.text('events --follow --last 1 --json', { out, closed: closing.signal });
    await booking;
    expect(types).toEqual(['provider.created', 'lease.created']);
  });
});
