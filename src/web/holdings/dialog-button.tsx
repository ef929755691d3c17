import type { ComponentProps, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Button } from '../parts/button.tsx';

type DialogButtonProps = ComponentProps<typeof Button> & { readonly dialog: (close: () => void) => VNode };

/** A button, and the dialog that it opens. */
export function DialogButton({ dialog, ...button }: DialogButtonProps): VNode {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <Button aria-haspopup="dialog" onClick={() => setIsOpen(true)} {...button} />
      {isOpen && dialog(() => setIsOpen(false))}
    </>
  );
}
