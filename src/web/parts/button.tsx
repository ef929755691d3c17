import './button.css';
import type { ComponentChildren, ComponentProps, VNode } from 'preact';
import { Icon, type IconName } from './icon.tsx';

interface Look {
  /** A view has at most one `primary`. `quiet` has no border. */
  readonly kind?: 'primary' | 'plain' | 'quiet' | 'danger';
  readonly isSmall?: boolean;
  readonly icon?: IconName;
  /** Without any, give an `aria-label`. */
  readonly children?: ComponentChildren;
}

function classOf({ kind = 'plain', isSmall, children }: Look): string {
  return `button button-${kind}${isSmall ? ' button-small' : ''}${children ? '' : ' button-icon'}`;
}

type ButtonProps = Look &
  Omit<ComponentProps<'button'>, keyof Look | 'class'> & { readonly isBusy?: boolean };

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
export function LinkButton({ href, download, ...look }: Look & { href: string; download?: string }): VNode {
  return (
    <a class={classOf(look)} href={href} download={download}>
      {look.icon && <Icon name={look.icon} />}
      {look.children}
    </a>
  );
}
