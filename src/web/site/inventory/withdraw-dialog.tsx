import type { VNode } from 'preact';
import type { Impact } from '../../../client/index.ts';
import { Button } from '../../components/button.tsx';
import { ConfirmDialog, Dialog } from '../../components/dialog.tsx';
import { Badge } from '../../components/indicators.tsx';
import { toast } from '../../components/messages.tsx';
import { Loaded } from '../../components/placeholders.tsx';
import { countText } from '../../format/text.ts';
import { client } from '../../state/client.ts';
import { type Load, useLoad } from '../../state/load.ts';
import { href, navigate } from '../../state/router.ts';
import { AffectedTable, MoveOutcomeBadge } from '../components/affected-table.tsx';

/** The ways to take a provider out of service. */
export type Withdrawal = 'draining' | 'down' | 'deleted';

const WORDS = {
  draining: ['Drain', 'It keeps the leases and jobs that it has, and takes nothing new.'],
  down: [
    'Take down',
    'Its leases move if there is room, and are degraded if not. Its jobs are reclaimed at once.',
  ],
  deleted: ['Delete', 'It leaves the inventory for good, and its jobs are reclaimed at once.'],
} as const;

export function useImpact(name: string): Load<Impact> {
  return useLoad((signal) => client.providers.impact(name, { signal }), [name], ['lease.*', 'job.*']);
}

function effectOn(row: Impact['leases' | 'jobs'][number], how: Withdrawal): VNode {
  if (how === 'draining') return <Badge>Stays</Badge>;
  return 'ifDown' in row ? (
    <MoveOutcomeBadge isMoved={row.ifDown === 'moved'} />
  ) : (
    <Badge tone="warn">Reclaimed</Badge>
  );
}

async function withdraw(name: string, how: Withdrawal): Promise<void> {
  await (how === 'deleted' ? client.providers.delete(name) : client.providers.update(name, { status: how }));
  toast(`${name} is ${how}.`);
  if (how === 'deleted') navigate(href(['site', 'inventory']), 'replace');
}

/** Shows who would be affected, and asks for confirmation. */
export function WithdrawDialog({
  name,
  how,
  onClose,
}: {
  name: string;
  how: Withdrawal;
  onClose: () => void;
}): VNode {
  const impact = useImpact(name);
  const [verb, effect] = WORDS[how];
  const leases = impact.data?.leases ?? [];
  if (how === 'deleted' && leases.length > 0)
    return (
      <Dialog
        title={`${name} cannot be deleted yet`}
        onClose={onClose}
        actions={<Button onClick={onClose}>Cancel</Button>}
      >
        <p>
          It holds {countText(leases.length, 'unfinished lease')}. Drain it, and delete it once it holds none.
        </p>
      </Dialog>
    );
  return (
    <ConfirmDialog
      title={`${verb} ${name}?`}
      verb={verb}
      onConfirm={() => withdraw(name, how)}
      onClose={onClose}
      isWide
    >
      <p>{effect}</p>
      <Loaded load={impact} label="Finding who is affected…">
        {({ jobs }) =>
          leases.length + jobs.length === 0 ? (
            <p>Nobody is affected: it has no lease and no job.</p>
          ) : (
            <AffectedTable rows={[...leases, ...jobs]} title="Effect" cell={(row) => effectOn(row, how)} />
          )
        }
      </Loaded>
    </ConfirmDialog>
  );
}
