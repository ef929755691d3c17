// The header's button and dialog for choosing the time zone.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Button } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { type Option, SelectField } from '../components/field.tsx';
import { chooseZone, DEVICE_ZONE, useZone } from '../state/preferences.ts';

/** Returns `New York` for `America/New_York`. */
function cityOf(zone: string): string {
  return zone.slice(zone.lastIndexOf('/') + 1).replaceAll('_', ' ');
}

/** Lists the zones. Each label begins with the city, so that typing the city's name finds it. */
function zoneOptions(current: string): Option[] {
  const optionOf = (value: string): Option => {
    const remark = value === DEVICE_ZONE ? 'this device' : /^(.*)\//.exec(value)?.[1];
    return { value, label: remark ? `${cityOf(value)} (${remark})` : value };
  };
  const first = new Set([DEVICE_ZONE, 'UTC', current]);
  const others = Intl.supportedValuesOf('timeZone').filter((name) => !first.has(name));
  return [
    ...[...first].map(optionOf),
    ...others.map(optionOf).sort((a, b) => a.label.localeCompare(b.label)),
  ];
}

function ZoneDialog({ onClose }: { onClose: () => void }): VNode {
  const zone = useZone();
  const [name, setName] = useState(zone.name);
  const submit = (): void => {
    chooseZone(name);
    onClose();
  };
  return (
    <Dialog
      title="Time zone"
      onClose={onClose}
      onSubmit={submit}
      actions={
        <Button type="submit" kind="primary">
          Use this zone
        </Button>
      }
    >
      <SelectField
        label="Show and enter times in"
        hint="Links that you copy from this page keep the zone."
        value={name}
        options={zoneOptions(zone.name)}
        onChange={setName}
      />
    </Dialog>
  );
}

export function ZonePicker(): VNode {
  const place = cityOf(useZone().name);
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button
        kind="quiet"
        isSmall
        icon="globe"
        aria-label={`Time zone: ${place}`}
        onClick={() => setOpen(true)}
      >
        <span class="shell-label">{place}</span>
      </Button>
      {isOpen && <ZoneDialog onClose={() => setOpen(false)} />}
    </>
  );
}
