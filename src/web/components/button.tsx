import type { ComponentChildren, ComponentProps, VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { Icon, type IconName } from './icon.tsx';
import { toast } from './messages.tsx';

interface ButtonStyle {
  /** A view has at most one `primary`. `quiet` has no border. */
  readonly kind?: 'primary' | 'plain' | 'quiet' | 'danger';
  readonly isSmall?: boolean;
  readonly icon?: IconName;
  /** Without any, give an `aria-label`. */
  readonly children?: ComponentChildren;
}

function classOf({ kind = 'plain', isSmall, children }: ButtonStyle): string {
  return `button button-${kind}${isSmall ? ' button-small' : ''}${children ? '' : ' button-icon'}`;
}

type ButtonProps = ButtonStyle &
  Omit<ComponentProps<'button'>, keyof ButtonStyle | 'class'> & { readonly isBusy?: boolean };

/** A busy one is not disabled, which would drop the keyboard's focus. */
export function Button({ kind, isSmall, icon, isBusy, children, ...rest }: ButtonProps): VNode {
  return (
    <button type="button" class={classOf({ kind, isSmall, children })} aria-busy={isBusy} {...rest}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

/** A link that looks like a button. */
export function LinkButton({
  href,
  download,
  ...look
}: ButtonStyle & { href: string; download?: string }): VNode {
  return (
    <a class={classOf(look)} href={href} download={download}>
      {look.icon && <Icon name={look.icon} />}
      {look.children}
    </a>
  );
}

/** Plain HTTP has no clipboard API, so there the text is selected and copied the old way. */
async function copy(element: HTMLElement): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(element.textContent);
    return true;
  } catch {
    getSelection()?.selectAllChildren(element);
    return document.execCommand('copy');
  }
}

/** A command, an address or a secret, with a button that copies it. `label` finishes "Copy …". */
export function Copyable({ label, text }: { label: string; text: string }): VNode {
  const code = useRef<HTMLElement>(null);
  const onClick = async (): Promise<void> =>
    toast(
      code.current && (await copy(code.current)) ? 'Copied.' : 'It is selected. Press Ctrl+C to copy it.',
    );
  return (
    <div class="copyable">
      <code ref={code}>{text}</code>
      <Button kind="quiet" isSmall icon="copy" aria-label={`Copy ${label}`} title="Copy" onClick={onClick} />
    </div>
  );
}
