// What a view shows in place of its content when that is empty, is loading, or failed to load.
import type { ComponentChildren, VNode } from 'preact';
import { errorText } from '../format/errors.ts';
import type { Load } from '../state/load.ts';
import { useZone } from '../state/preferences.ts';
import { href } from '../state/router.ts';
import { useSession } from '../state/session.ts';
import { Button, LinkButton } from './button.tsx';
import { Icon, type IconName } from './icon.tsx';
import { Notice } from './messages.tsx';

interface EmptyStateProps {
  readonly title: string;
  readonly icon?: IconName;
  /** A button or link for the next step. */
  readonly action?: ComponentChildren;
  /** Explains what to do next. */
  readonly children?: ComponentChildren;
}

export function EmptyState({ title, icon = 'info', action, children }: EmptyStateProps): VNode {
  return (
    <div class="state">
      <span class="state-icon">
        <Icon name={icon} size={22} />
      </span>
      <strong>{title}</strong>
      {children && <p class="muted">{children}</p>}
      {action && <div class="row">{action}</div>}
    </div>
  );
}

/** A spinner. It fades in after a delay, so that it does not flash when the answer is quick. */
export function Loading({ label = 'Loading…' }: { label?: string | undefined }): VNode {
  return (
    <div class="state state-loading" role="status">
      <span class="spinner" />
      <p class="muted">{label}</p>
    </div>
  );
}

export function ErrorState({ error, onRetry }: { error: unknown; onRetry: () => void }): VNode {
  const zone = useZone();
  return (
    <div role="alert">
      <EmptyState
        icon="alert"
        title="This did not load"
        action={<Button onClick={onRetry}>Try again</Button>}
      >
        {errorText(error, zone)}
      </EmptyState>
    </div>
  );
}

interface LoadedProps<T> {
  readonly load: Load<T>;
  readonly label?: string;
  readonly children: (data: T) => ComponentChildren;
}

/** Renders the data of `useLoad`, a spinner, or the error. A failed refresh keeps the old data. */
export function Loaded<T>({
  load: { data, error, isLoading, reload },
  label,
  children,
}: LoadedProps<T>): VNode {
  const zone = useZone();
  if (data === undefined)
    return error === undefined ? <Loading label={label} /> : <ErrorState error={error} onRetry={reload} />;
  return (
    <>
      {error !== undefined && (
        <Notice tone="warn">
          <div class="row spread">
            <p>This may be out of date. {errorText(error, zone)}</p>
            <Button isSmall onClick={reload}>
              Try again
            </Button>
          </div>
        </Notice>
      )}
      {children(data)}
      {isLoading && (
        <p class="loading-again">
          <span class="spinner" />
          {label ?? 'Loading…'}
        </p>
      )}
    </>
  );
}

export function NoHosts(): VNode {
  if (!useSession().me.admin)
    return (
      <EmptyState icon="site" title="There are no hosts yet">
        Ask an administrator to add some.
      </EmptyState>
    );
  const actions = (
    <>
      <LinkButton kind="primary" href={href(['site', 'import'])}>
        Import a list of hosts
      </LinkButton>
      <LinkButton href={href(['site', 'drivers'])}>Add a driver</LinkButton>
    </>
  );
  return (
    <EmptyState icon="site" title="There are no hosts yet" action={actions}>
      Import them from a spreadsheet, Slurm or Kubernetes, or let a driver register them.
    </EmptyState>
  );
}
