// What the account's tokens, feeds and SSH keys share: creating a secret, showing it once, and removing one.
import type { ComponentChildren, VNode } from 'preact';
import { Button, Copyable } from '../components/button.tsx';
import { ConfirmDialog, Dialog, DialogButton } from '../components/dialog.tsx';

interface SecretApi<Body, Made> {
  create(body: Body): Promise<Made>;
  delete(id: string): Promise<unknown>;
}

/**
 * Creates a token, a feed or an invite. The reply to a retried request has no secret, which
 * makes the record useless. In that case the record is deleted and created again.
 */
export async function createSecret<Body, Made extends { id: string }>(
  maker: SecretApi<Body, Made>,
  body: Body,
  secretOf: (made: Made) => string | undefined,
): Promise<Made> {
  const made = await maker.create(body);
  if (secretOf(made) !== undefined) return made;
  await maker.delete(made.id);
  return createSecret(maker, body, secretOf);
}

interface SecretDialogProps {
  readonly title: string;
  /** Completes the copy button's label, "Copy …". */
  readonly label: string;
  readonly secret: string;
  readonly onClose: () => void;
  readonly children: ComponentChildren;
}

export function SecretDialog({ title, label, secret, onClose, children }: SecretDialogProps): VNode {
  return (
    <Dialog title={title} onClose={onClose} actions={<Button onClick={onClose}>Done</Button>}>
      <p>Copy it now, and keep it to yourself. It is not shown again.</p>
      <Copyable label={label} text={secret} />
      {children}
    </Dialog>
  );
}

interface RemoveButtonProps {
  readonly verb: string;
  readonly name: string;
  readonly effect: string;
  readonly onConfirm: () => Promise<unknown>;
}

/** A button at the end of a table row. It asks for confirmation before it removes the row's item. */
export function RemoveButton({ verb, name, effect, onConfirm }: RemoveButtonProps): VNode {
  const dialog = (close: () => void): VNode => (
    <ConfirmDialog title={`${verb} ${name}?`} verb={verb} onConfirm={onConfirm} onClose={close}>
      <p>{effect}</p>
    </ConfirmDialog>
  );
  return (
    <DialogButton isSmall aria-label={`${verb} ${name}`} dialog={dialog}>
      {verb}
    </DialogButton>
  );
}
