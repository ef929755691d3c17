import type { ComponentChildren, ComponentProps, VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { Icon, type IconName } from './icon.tsx';
import { toast } from './messages.tsx';

interface ButtonStyle {
  /** A view should have at most one `primary` button. A `quiet` button has no border. */
  readonly kind?: 'primary' | 'plain' | 'quiet' | 'danger';
  readonly isSmall?: boolean;
  readonly icon?: IconName;
  /** The button's text. A button without text needs an `aria-label`. */
  readonly children?: ComponentChildren;
}

function classOf({ kind = 'plain', isSmall, children }: ButtonStyle): string {
  return `button button-${kind}${isSmall ? ' button-small' : ''}${children ? '' : ' button-icon'}`;
}

type ButtonProps = ButtonStyle &
  Omit<ComponentProps<'button'>, keyof ButtonStyle | 'class'> & { readonly isBusy?: boolean };

/** A busy button is not disabled, because disabling it would lose the keyboard focus. */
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

/**
 * Copies the element's text, and returns whether that worked. Plain HTTP has no clipboard API, so there it
 * selects the text and uses `execCommand`.
 */
async function copy(element: HTMLElement): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(element.textContent);
    return true;
  } catch {
    getSelection()?.selectAllChildren(element);
    return document.execCommand('copy');
  }
}

/** Shows a command, an address or a secret with a copy button. `label` completes "Copy …". */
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
