import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { collect, type NamedProviderRequest } from '../../../client/index.ts';
import { planImport } from '../../../importers/plan.ts';
import { counted, listed } from '../../format/words.ts';
import { Notice } from '../../parts/notice.tsx';
import { toast } from '../../parts/toast.tsx';
import { client } from '../../state/client.ts';
import { namesIn, requireFound } from '../parts/host-names.ts';
import { type HostChoice, HostsField } from '../parts/hosts-field.tsx';
import { PreviewDialog } from '../parts/preview-dialog.tsx';

const NOTHING_ELSE = { resources: {}, labels: {}, items: {}, downItems: {} };

/** It leaves out the hosts that have a driver, since a change of driver forgets what runs there. */
async function writesFor(driver: string, { names, where }: HostChoice): Promise<NamedProviderRequest[]> {
  const named = new Set(namesIn(names));
  const chosen = (await collect(client.providers.all({ where }))).filter(({ name, kind }) =>
    named.size > 0 ? named.has(name) : kind === 'host',
  );
  requireFound(
    [...named],
    chosen.map(({ name }) => name),
  );
  const free = chosen.filter((provider) => provider.driver === null);
  if (free.length === 0)
    throw new Error('None of these is without a driver. To change a host’s driver, edit it in the inventory');
  return planImport(
    free.map(({ name }) => ({ name, driver, ...NOTHING_ELSE })),
    free,
  ).items;
}

function namesOf(items: readonly NamedProviderRequest[]): string[] {
  return items.map(({ name }) => name);
}

/** Gives a driver hosts that were imported or added by hand. */
export function HandOver({ driver, onClose }: { driver: string; onClose: () => void }): VNode {
  const [hosts, setHosts] = useState<HostChoice>({ names: '', where: '' });
  const show = (items: NamedProviderRequest[]): VNode => (
    <Notice title={`${driver} gets ${counted(items.length, 'host')}`} isAlert>
      <p>
        From then on, a lease on {listed(namesOf(items), 3)} starts only once {driver} has confirmed it.
      </p>
    </Notice>
  );
  const store = async (items: NamedProviderRequest[]): Promise<void> => {
    await client.providers.putMany(items);
    toast(`Gave ${counted(items.length, 'host')} to ${driver}.`);
  };
  return (
    <PreviewDialog
      title={`Give hosts to ${driver}`}
      verbs={['See which', 'Give them']}
      values={hosts}
      look={() => writesFor(driver, hosts)}
      gistOf={namesOf}
      show={show}
      act={store}
      onClose={onClose}
    >
      <p class="muted">Choose from the inventory. A host that has a driver keeps it.</p>
      <HostsField value={hosts} onChange={setHosts} />
    </PreviewDialog>
  );
}
