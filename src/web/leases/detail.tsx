// The page of one lease.

import type { VNode } from 'preact';
import type { Lease } from '../../client/index.ts';
import { isOpenLease, isUpcoming } from '../../model/lease-status.ts';
import { costText } from '../../model/statement.ts';
import { writeSelector } from '../../model/values/selectors.ts';
import { Page } from '../components/page.tsx';
import { ProviderWarnings } from '../components/provider-warnings.tsx';
import { type Fact, Facts, Section } from '../components/section.tsx';
import { limitSummary } from '../format/conflicts.ts';
import { labelsText } from '../format/text.ts';
import { durationText, HOUR, instantOf, MINUTE, secondsOf } from '../format/time.ts';
import { Allocations, DetailPage, TwoColumns } from '../holdings/detail-page.tsx';
import { providersOf, titleOf } from '../holdings/holding.ts';
import { JobsInside } from '../jobs/table.tsx';
import { client } from '../state/client.ts';
import { useLoad, usePoll } from '../state/load.ts';
import { useZone } from '../state/preferences.ts';
import { href } from '../state/router.ts';
import { WaitingChanges } from '../waitlist/lists.tsx';
import { MainActions } from './actions.tsx';
import { Connect } from './connect.tsx';
import { allocationsOf, type LeaseProps, periodOf, reservationsText } from './lease.ts';
import { DegradedNotice, LeaseBadges, StatusSection } from './status.tsx';

const MAX_HOSTS = 40;

/** Links to the timeline around the lease, filtered to its providers unless they are too many for a URL. */
function timelineLink(lease: Lease): string {
  const { start, end } = periodOf(lease);
  const margin = Math.max(1, Math.ceil((end - start) / 4 / HOUR)) * HOUR;
  const values = providersOf(allocationsOf(lease));
  return href(['timeline'], {
    from: instantOf(start - margin),
    span: `${Math.ceil((end - start + 2 * margin) / HOUR)}h`,
    where:
      values.length > 0 && values.length <= MAX_HOSTS
        ? writeSelector([{ key: 'name', operator: 'in', values }])
        : null,
  });
}

/** Formats a lease's length. Above an hour it drops the odd seconds that a lease gets from starting "now". */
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
    ['Cost', costText(lease)],
    ['Repeats', series && <a href={href(['leases', 'series', series])}>See the series</a>],
    [
      'Timeline',
      <a key="timeline" href={timelineLink(lease)}>
        See its hosts
      </a>,
    ],
    ['Holder', lease.user],
    ['Project', lease.project],
    ['Booked', zone.dayAndTime(lease.createdAt)],
    ['Waived limits', lease.waivedLimits.map((limit) => limitSummary(limit, zone)).join('. ')],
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
  const reservationsSummary = `${reservationsText(lease)}.${isUpcoming(lease) ? ' Until it starts, it may move to others that match.' : ''}`;
  return (
    <Page
      title={titleOf('Lease', lease)}
      lead={<LeaseBadges lease={lease} />}
      actions={<MainActions {...props} />}
    >
      <TwoColumns side={<Details lease={lease} />}>
        <DegradedNotice lease={lease} />
        <ProviderWarnings warnings={lease.warnings} />
        <StatusSection {...props} />
        {isOpenLease(lease) && <WaitingChanges lease={lease.id} />}
        {isOpenLease(lease) && <Connect lease={lease} />}
        <Section title="Capacity" lead={reservationsSummary}>
          <Allocations allocations={allocationsOf(lease)} />
        </Section>
        <JobsInside lease={lease.id} />
      </TwoColumns>
    </Page>
  );
}

export function LeaseDetail({ id }: { id: string }): VNode {
  const load = useLoad((signal) => client.leases.get(id, { signal }), [id], ['lease.*', 'unseen']);
  usePoll(load.reload);
  return (
    <DetailPage noun="Lease" list="leases" load={load}>
      {(lease) => <LeasePage lease={lease} onChange={load.reload} />}
    </DetailPage>
  );
}
