import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { collect, type NamedProviderRequest } from '../../../client/index.ts';
import { planImport } from '../../../importers/plan.ts';
import { Notice, toast } from '../../components/messages.tsx';
import { countText, listText } from '../../format/text.ts';
import { client } from '../../state/client.ts';
import { type HostChoice, HostsField } from '../components/fields.tsx';
import { parseHostNames, requireFound } from '../components/form-values.ts';
import { PreviewDialog } from '../components/preview-dialog.tsx';

const NOTHING_ELSE = { resources: {}, labels: {}, items: {}, downItems: {} };

/** Hosts that have a driver are left out, because changing it would lose track of what runs there. */
async function assignmentRequests(
  driver: string,
  { names, where }: HostChoice,
): Promise<NamedProviderRequest[]> {
  const named = new Set(parseHostNames(names));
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

/** Assigns to a driver some hosts that were imported or added by hand. */
export function AssignHostsDialog({ driver, onClose }: { driver: string; onClose: () => void }): VNode {
  const [hosts, setHosts] = useState<HostChoice>({ names: '', where: '' });
  const show = (items: NamedProviderRequest[]): VNode => (
    <Notice title={`${driver} gets ${countText(items.length, 'host')}`} isAlert>
      <p>
        From then on, a lease on {listText(namesOf(items), 3)} starts only once {driver} has confirmed it.
      </p>
    </Notice>
  );
  const store = async (items: NamedProviderRequest[]): Promise<void> => {
    await client.providers.putMany(items);
    toast(`Gave ${countText(items.length, 'host')} to ${driver}.`);
    onClose();
  };
  return (
    <PreviewDialog
      title={`Give hosts to ${driver}`}
      verbs={['See which', 'Give them']}
      values={hosts}
      loadPreview={() => assignmentRequests(driver, hosts)}
      comparedPart={namesOf}
      show={show}
      act={store}
      onClose={onClose}
    >
      <p class="muted">Choose from the inventory. A host that has a driver keeps it.</p>
      <HostsField value={hosts} onChange={setHosts} />
    </PreviewDialog>
  );
}
