import type { VNode } from 'preact';
import { BOUNDS } from '../../model/bounds.ts';
import { TextField } from '../parts/field.tsx';

/** For a lease that is about to be booked. */
export function NameField(props: { value: string; onChange: (name: string) => void }): VNode {
  return (
    <TextField
      label="Name (optional)"
      placeholder="What it is for"
      maxLength={BOUNDS.nameLength}
      {...props}
    />
  );
}
