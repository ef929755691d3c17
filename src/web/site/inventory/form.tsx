import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { collect, type Provider, type ProviderPatchRequest } from '../../../client/index.ts';
import { SegmentedControl, SelectField, TextField } from '../../components/field.tsx';
import { toast } from '../../components/messages.tsx';
import { atField } from '../../format/causes.ts';
import { client } from '../../state/client.ts';
import { addNamed, PROVIDER, useEdit } from '../../state/edit.ts';
import { useLoad } from '../../state/load.ts';
import { href, navigate } from '../../state/router.ts';
import { useSession } from '../../state/session.ts';
import type { Effects } from '../components/affected.tsx';
import { PairsField } from '../components/fields.tsx';
import {
  amountPairs,
  durationInputText,
  type Pair,
  patchOf,
  patchValue,
  readDuration,
  recordOf,
  useForm,
  withoutThousandsCommas,
} from '../components/form-values.ts';
import { IF_ANYONE_IS_AFFECTED, NOBODY, PreviewDialog } from '../components/preview-dialog.tsx';
import { type HardwareValues, hardwarePatch, hardwareValuesOf } from './hardware.ts';

const KINDS = [
  { value: 'host', label: 'A host' },
  { value: 'pool', label: 'A pool' },
] as const;
const CLASSES = ['cpu', 'memory', 'gpu', 'disk', 'storage'];

interface Values extends HardwareValues {
  readonly name: string;
  readonly kind: Provider['kind'];
  readonly resources: readonly Pair[];
  readonly labels: readonly Pair[];
  readonly owner: string;
  readonly driver: string;
  readonly cleaningTime: string;
}

function valuesOf(provider: Provider | undefined): Values {
  return {
    ...hardwareValuesOf(provider),
    name: provider?.name ?? '',
    kind: provider?.kind ?? 'host',
    resources: provider ? amountPairs(provider.resources) : CLASSES.slice(0, 3).map((name) => [name, '']),
    labels: Object.entries(provider?.labels ?? {}).map(([name, value]) => [name, String(value)]),
    owner: provider?.owner ?? '',
    driver: provider?.driver ?? '',
    cleaningTime: provider?.cleaningTime === 'PT0S' ? '' : durationInputText(provider?.cleaningTime),
  };
}

function withoutBlankAmounts(resources: readonly Pair[]): Pair[] {
  return withoutThousandsCommas(resources).filter(([, amount]) => amount.trim() !== '');
}

async function add(values: Values): Promise<void> {
  const name = values.name.trim();
  await addNamed(name, (match) =>
    client.providers.put(
      name,
      {
        kind: values.kind,
        resources: atField('resources', () => recordOf(withoutBlankAmounts(values.resources))),
        labels: atField('labels', () => recordOf(values.labels)),
        owner: values.owner || null,
        driver: values.driver || null,
        cleaningTime: readDuration('cleaningTime', values.cleaningTime),
      },
      match,
    ),
  );
  toast(`Added ${name}.`);
  navigate(href(['site', 'inventory', name]));
}

function patchFrom(opened: Provider, after: Values): ProviderPatchRequest {
  const before = valuesOf(opened);
  return {
    resources: atField('resources', () => patchOf(before.resources, withoutBlankAmounts(after.resources))),
    labels: atField('labels', () => patchOf(before.labels, after.labels)),
    ...hardwarePatch(opened, after),
    owner: patchValue(before.owner, after.owner),
    driver: patchValue(before.driver, after.driver),
    cleaningTime:
      after.cleaningTime === before.cleaningTime
        ? undefined
        : (readDuration('cleaningTime', after.cleaningTime) ?? '0s'),
  };
}

/** A dialog that edits `provider`, or adds a provider if none is given. */
export function ProviderForm({ provider, onClose }: { provider?: Provider; onClose: () => void }): VNode {
  const [opened] = useState(provider);
  const before = valuesOf(opened);
  const [values, bind] = useForm(before);
  const owners = [
    { value: '', label: 'Nobody: all projects share it' },
    ...useSession().projects.map((name) => ({ value: name, label: name })),
  ];
  const knownDrivers = useLoad((signal) => collect(client.drivers.all({}, { signal })), []).data ?? [];
  const drivers = [...new Set(['', before.driver, ...knownDrivers.map(({ name }) => name)])].map((value) => ({
    value,
    label: value || 'None',
  }));
  const edit = useEdit(PROVIDER, provider);
  const submit = async (): Promise<void> => {
    if (opened) {
      await edit((match) => client.providers.update(opened.name, patchFrom(opened, values), match));
      toast(`Saved ${opened.name}.`);
    } else await add(values);
    onClose();
  };
  const loadPreview = async (): Promise<Effects> =>
    opened
      ? client.preview({ operation: 'updateProvider', name: opened.name, body: patchFrom(opened, values) })
      : NOBODY;
  return (
    <PreviewDialog
      {...IF_ANYONE_IS_AFFECTED}
      title={provider ? `Edit ${provider.name}` : `Add a ${values.kind}`}
      verbs={[provider ? 'Save' : 'Add', 'Save anyway']}
      values={values}
      loadPreview={loadPreview}
      act={submit}
      onClose={onClose}
    >
      {!provider && (
        <div class="columns">
          <TextField label="Name" required {...bind('name')} />
          <SegmentedControl label="Kind" options={KINDS} {...bind('kind')} />
        </div>
      )}
      <PairsField
        label="Resources"
        titles={['Resource', 'Amount']}
        suggestions={CLASSES}
        hint="Give sizes a unit, such as 512 GiB."
        {...bind('resources')}
      />
      <PairsField
        label="Labels"
        titles={['Label', 'Value']}
        hint="People filter by these: a model, a rack."
        {...bind('labels')}
      />
      <SelectField
        label="Owner"
        options={owners}
        hint="An owner comes first on it. Other projects only borrow."
        {...bind('owner')}
      />
      {drivers.length > 1 && (
        <SelectField
          label="Driver"
          options={drivers}
          hint={before.driver && 'Change it only once nothing runs there.'}
          {...bind('driver')}
        />
      )}
      <TextField
        label="Cleaning time"
        placeholder="None"
        hint="The gap kept between two leases, such as 10 minutes."
        {...bind('cleaningTime')}
      />
      {provider && (
        <>
          <PairsField
            label="Named items"
            noun="class of items"
            titles={['Class', 'Items']}
            suggestions={['gpu']}
            hint="Names with commas between. They give the amount, and GPUs are 0, 1… unless named."
            {...bind('items')}
          />
          <PairsField
            label="Broken items"
            noun="class with broken items"
            titles={['Broken class', 'Broken items']}
            suggestions={['gpu']}
            hint="Leases that have them move or are degraded."
            {...bind('downItems')}
          />
          <PairsField
            label="NUMA cells"
            noun="cell"
            titles={['CPUs of cell', 'Memory']}
            hint="Such as 0-15,32-47 and 256 GiB."
            {...bind('numa')}
          />
        </>
      )}
    </PreviewDialog>
  );
}
