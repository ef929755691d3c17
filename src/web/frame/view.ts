import type { ComponentType } from 'preact';
import type { IconName } from '../parts/icon.tsx';
import type { Session } from '../state/session.ts';

export interface ViewProps {
  /** What follows the view's name in the path: `['ID']` for `#/leases/ID`. */
  readonly rest: readonly string[];
}

export interface View {
  /** The first part of its path: `leases` for `#/leases` and all below it. */
  readonly name: string;
  readonly title: string;
  readonly icon: IconName;
  readonly component: ComponentType<ViewProps>;
  /** Default everyone. */
  readonly isFor?: (session: Session) => boolean;
  /** Listed in the person's menu, and not in the navigation. */
  readonly isInMenu?: boolean;
}
