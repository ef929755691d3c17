import type { VNode } from 'preact';
import { href } from '../state/router.ts';
import { useSession } from '../state/session.ts';
import { LinkButton } from './button.tsx';
import { Empty } from './states.tsx';

export function NoHosts(): VNode {
  if (!useSession().me.admin)
    return (
      <Empty icon="site" title="There are no hosts yet">
        Ask an administrator to add some.
      </Empty>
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
    <Empty icon="site" title="There are no hosts yet" action={actions}>
      Import them from a spreadsheet, Slurm or Kubernetes, or let a driver register them.
    </Empty>
  );
}
