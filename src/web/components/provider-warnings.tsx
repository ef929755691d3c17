import type { VNode } from 'preact';
import type { Lease } from '../../client/index.ts';
import { useZone } from '../state/preferences.ts';
import { Notice } from './messages.tsx';

const MAX_SHOWN = 5;

/** Tells the holder of a lease or job about trouble on its providers that has not cost it its place. */
export function ProviderWarnings({ warnings }: Pick<Lease, 'warnings'>): VNode | null {
  const zone = useZone();
  if (warnings.length === 0) return null;
  const isInGrace = warnings.some(({ kind }) => kind === 'grace');
  return (
    <Notice tone="warn" title={isInGrace ? 'A host is in trouble' : 'It cannot start yet'}>
      {warnings.slice(0, MAX_SHOWN).map(({ provider, message, until }) => (
        <p key={provider}>
          {provider}: {message}.
          {until && ` Work stays there until ${zone.dayAndTime(until)}, and for good if it recovers.`}
        </p>
      ))}
      {warnings.length > MAX_SHOWN && <p>There are {warnings.length - MAX_SHOWN} more.</p>}
    </Notice>
  );
}
