import type { VNode } from 'preact';
import type { Lease } from '../../client/index.ts';
import { isOpenLease, isUpcoming } from '../../model/lease-status.ts';
import { writeSelector } from '../format/selector.ts';
import { durationText, HOUR, instantOf, MINUTE, secondsOf } from '../format/time.ts';
import { labelsText } from '../format/words.ts';
import { Allocations } from '../holdings/allocations.tsx';
import { Detail, Sides } from '../holdings/detail.tsx';
import { providersOf, titleOf } from '../holdings/holding.ts';
import { JobsInside } from '../jobs/inside.tsx';
import { type Fact, Facts } from '../parts/facts.tsx';
import { Page } from '../parts/page.tsx';
import { Section } from '../parts/section.tsx';
import { client } from '../state/client.ts';
import { useLoad } from '../state/load.ts';
import { usePoll } from '../state/poll.ts';
import { href } from '../state/router.ts';
import { useZone } from '../state/zone.ts';
import { MainActions } from './actions.tsx';
import { LeaseBadges } from './columns.tsx';
import { Connect } from './connect/connect.tsx';
import { Degraded } from './degraded.tsx';
import { allocationsOf, bagText, type LeaseProps } from './lease.ts';
import { spanOf } from './spans.ts';
import { Status } from './status.tsx';

const MOST_HOSTS = 40;

/** Its window with a margin at each side, on its own providers unless they are too many for an address. */
function timelineOf(lease: Lease): string {
  const { start, end } = spanOf(lease);
  const margin = Math.max(1, Math.ceil((end - start) / 4 / HOUR)) * HOUR;
  const values = providersOf(allocationsOf(lease));
  return href(['timeline'], {
    from: instantOf(start - margin),
    span: `${Math.ceil((end - start + 2 * margin) / HOUR)}h`,
    where:
      values.length > 0 && values.length <= MOST_HOSTS
        ? writeSelector([{ key: 'name', operator: 'in', values }])
        : null,
  });
}

/** Past an hour, the seconds of a lease that began "now" are noise. */
function lengthText(seconds: number): string {
  return durationText(seconds > HOUR ? seconds - (seconds % MINUTE) : seconds, 3);
}

function Details({ lease }: { lease: Lease }): VNode {
  const zone = useZone();
  const { start, end, readyAt, series } = lease;
  const facts: Fact[] = [
    ['Start', zone.dayAndTime(start)],
    ['Ready', readyAt > start && zone.dayAndTime(readyAt)],
    ['End', end ? zone.dayAndTime(end) : 'When it is released'],
    ['Length', end && lengthText(secondsOf(end) - secondsOf(start))],
    ['Repeats', series && <a href={href(['leases', 'series', series])}>See the series</a>],
    [
      'Timeline',
      <a key="timeline" href={timelineOf(lease)}>
        See its hosts
      </a>,
    ],
    ['Holder', lease.user],
    ['Project', lease.project],
    ['Booked', zone.dayAndTime(lease.createdAt)],
    ['Labels', labelsText(lease.labels)],
    ['Id', <code key="id">{lease.id}</code>],
  ];
  return (
    <Section title="Details">
      <Facts facts={facts} />
    </Section>
  );
}

function LeasePage(props: LeaseProps): VNode {
  const { lease } = props;
  const bag = `${bagText(lease)}.${isUpcoming(lease) ? ' Until it starts, it may move to others that match.' : ''}`;
  return (
    <Page
      title={titleOf('Lease', lease)}
      lead={<LeaseBadges lease={lease} />}
      actions={<MainActions {...props} />}
    >
      <Sides side={<Details lease={lease} />}>
        <Degraded lease={lease} />
        <Status {...props} />
        {isOpenLease(lease) && <Connect lease={lease} />}
        <Section title="Capacity" lead={bag}>
          <Allocations allocations={allocationsOf(lease)} />
        </Section>
        <JobsInside lease={lease.id} />
      </Sides>
    </Page>
  );
}

export function LeaseDetail({ id }: { id: string }): VNode {
  const load = useLoad((signal) => client.leases.get(id, { signal }), [id], ['lease.*']);
  usePoll(load.reload);
  return (
    <Detail noun="Lease" list="leases" load={load}>
      {(lease) => <LeasePage lease={lease} onChange={load.reload} />}
    </Detail>
  );
}
