// The dialog that assigns each copy of a lease to a user.

import type { VNode } from 'preact';
import { useId, useState } from 'preact/hooks';
import { collect, type Lease, type Reservation, type ReservationPatchRequest } from '../../client/index.ts';
import { isUpcoming } from '../../model/lease-status.ts';
import { Button } from '../components/button.tsx';
import { FormDialog } from '../components/dialog.tsx';
import { Field } from '../components/field.tsx';
import { toast } from '../components/messages.tsx';
import { useReason } from '../holdings/people.tsx';
import { client } from '../state/client.ts';
import { LEASE, useEdit } from '../state/edit.ts';
import { useLoad } from '../state/load.ts';
import type { LeaseDialogProps } from './lease.ts';

/** For each reservation, the user name of each copy. A copy with an empty name stays with the holder. */
type Names = readonly (readonly string[])[];

function assignedNames({ reservations, user }: Lease): Names {
  return reservations.map(({ count, assignTo }) =>
    Array.from({ length: count }, (_, copy) => (assignTo?.[copy] === user ? '' : (assignTo?.[copy] ?? ''))),
  );
}

function fillEmptyCopies(names: Names, people: readonly string[]): Names {
  const given = new Set(names.flat());
  const waiting = people.filter((name) => !given.has(name));
  return names.map((row) => row.map((name) => name || (waiting.shift() ?? '')));
}

function patchesFor({ reservations, user }: Lease, names: Names): ReservationPatchRequest[] {
  return reservations.map(({ id }, index) => {
    const row = (names[index] ?? []).map((name) => name.trim());
    if (row.every((name) => name === '')) return { id, assignTo: null };
    if (user === null && row.includes(''))
      throw new Error('No person holds this lease, so name someone for every copy, or for none');
    return { id, assignTo: row.map((name) => name || (user ?? '')) };
  });
}

function copyLabels({ count, allocations }: Reservation): string[] {
  const placed = allocations.filter(({ role }) => !role);
  return Array.from({ length: count }, (_, copy) =>
    [count > 1 && `Copy ${copy + 1}`, placed[copy]?.provider].filter(Boolean).join(' on '),
  );
}

export function HandOutDialog({ lease, onChange, onClose }: LeaseDialogProps): VNode {
  const [names, setNames] = useState(assignedNames(lease));
  const listId = useId();
  const { data = [] } = useLoad(
    (signal) => collect(client.projects.members(lease.project).all({}, { signal })),
    [lease.project],
  );
  const others = data.map(({ name }) => name).filter((name) => name !== lease.user);
  const edit = useEdit(LEASE, lease);
  const [reason, reasonField] = useReason(lease);
  async function submit(): Promise<void> {
    await edit((match) =>
      client.leases.update(lease.id, { reservations: patchesFor(lease, names), reason }, match),
    );
    toast('Saved who gets each copy.');
    onChange();
    onClose();
  }
  const setName = (index: number, copy: number, name: string): void =>
    setNames(names.with(index, names[index]?.with(copy, name) ?? []));
  return (
    <FormDialog title="Hand out" verb="Save" onSubmit={submit} onClose={onClose}>
      <p>
        Each person gets their copy in place of the holder, and sees it among their own leases. Pick from{' '}
        {lease.project}, or type any user's name.
        {!isUpcoming(lease) && ' Whoever has that copy now loses it at once.'}
      </p>
      <div class="columns">
        {lease.reservations.flatMap((reservation, index) =>
          copyLabels(reservation).map((label, copy) => (
            <Field
              key={`${reservation.id} ${copy}`}
              label={label}
              path={`assignTo.${names[index]?.[copy]?.trim()}`}
            >
              {(attributes) => (
                <input
                  {...attributes}
                  class="input"
                  list={listId}
                  autocomplete="off"
                  autocapitalize="none"
                  placeholder={lease.user ? `Stays with ${lease.user}` : 'Nobody'}
                  value={names[index]?.[copy]}
                  onInput={(event) => setName(index, copy, event.currentTarget.value)}
                />
              )}
            </Field>
          )),
        )}
      </div>
      <datalist id={listId}>
        {others.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <div class="row">
        {others.length > 0 && (
          <Button isSmall onClick={() => setNames(fillEmptyCopies(names, others))}>
            One each for {lease.project}
          </Button>
        )}
        <Button isSmall onClick={() => setNames(names.map((row) => row.map(() => '')))}>
          Clear all
        </Button>
      </div>
      {reasonField}
    </FormDialog>
  );
}
