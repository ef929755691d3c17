import type { VNode } from 'preact';
import type { Lease, Provider } from '../../client/index.ts';
import { isOpenLease } from '../../model/lease-status.ts';
import { providersOf } from '../holdings/holding.ts';
import { Notice } from '../parts/notice.tsx';
import { useLoad } from '../state/load.ts';
import { allocationsOf } from './lease.ts';
import { providersNamed } from './providers.ts';

const MOST_CAUSES = 5;

function causeOf(name: string, { failures }: Lease, provider: Provider | undefined): string {
  const failure = failures.findLast((each) => each.provider === name);
  if (failure) return `${name} could not be set up: ${failure.message}`;
  if (!provider) return `${name} is out of service.`;
  if (provider.status === 'down') return `${name} is down.`;
  if (provider.status === 'unreachable') return `${name} does not answer.`;
  const [className, items] = Object.entries(provider.downItems).find(([, down]) => down.length > 0) ?? [];
  return items
    ? `${className} ${items.join(', ')} of ${name} has failed.`
    : `${name} has maintenance during the lease, or has lost capacity.`;
}

function Causes({ lease, names }: { lease: Lease; names: readonly string[] }): VNode {
  const shown = names.slice(0, MOST_CAUSES);
  const { data } = useLoad((signal) => providersNamed(shown, signal), [shown.join()], ['provider.*']);
  return (
    <Notice tone="bad" title="Part of this lease is out of service">
      {shown.map((name) => (
        <p key={name}>{causeOf(name, lease, data?.get(name))}</p>
      ))}
      {names.length > shown.length && <p>The rest are marked under Capacity.</p>}
      <p>
        Nothing could take its place. The lease keeps the rest, and recovers by itself when capacity returns.
      </p>
    </Notice>
  );
}

export function Degraded({ lease }: { lease: Lease }): VNode | null {
  const names = providersOf(allocationsOf(lease).filter(({ broken }) => broken));
  return isOpenLease(lease) && names.length > 0 ? <Causes lease={lease} names={names} /> : null;
}
