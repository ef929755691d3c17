import type { VNode } from 'preact';
import type { Impact } from '../../../client/index.ts';
import { counted } from '../../format/words.ts';
import { Badge } from '../../parts/badge.tsx';
import { Button } from '../../parts/button.tsx';
import { Confirm } from '../../parts/confirm.tsx';
import { Dialog } from '../../parts/dialog.tsx';
import { Loaded } from '../../parts/states.tsx';
import { toast } from '../../parts/toast.tsx';
import { client } from '../../state/client.ts';
import { type Load, useLoad } from '../../state/load.ts';
import { href, navigate } from '../../state/router.ts';
import { Affected, Fate } from '../parts/affected.tsx';

/** The ways in which a provider leaves service. */
export type Leaving = 'draining' | 'down' | 'deleted';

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

function effectOn(row: Impact['leases' | 'jobs'][number], how: Leaving): VNode {
  if (how === 'draining') return <Badge>Stays</Badge>;
  return 'ifDown' in row ? <Fate isMoved={row.ifDown === 'moved'} /> : <Badge tone="warn">Reclaimed</Badge>;
}

async function leave(name: string, how: Leaving): Promise<void> {
  await (how === 'deleted' ? client.providers.delete(name) : client.providers.update(name, { status: how }));
  toast(`${name} is ${how}.`);
  if (how === 'deleted') navigate(href(['site', 'inventory']), 'replace');
}

/** Shows who is affected, and asks. */
export function ConfirmLeaving({
  name,
  how,
  onClose,
}: {
  name: string;
  how: Leaving;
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
          It holds {counted(leases.length, 'unfinished lease')}. Drain it, and delete it once it holds none.
        </p>
      </Dialog>
    );
  return (
    <Confirm
      title={`${verb} ${name}?`}
      verb={verb}
      onConfirm={() => leave(name, how)}
      onClose={onClose}
      isWide
    >
      <p>{effect}</p>
      <Loaded load={impact} label="Finding who is affected…">
        {({ jobs }) =>
          leases.length + jobs.length === 0 ? (
            <p>Nobody is affected: it has no lease and no job.</p>
          ) : (
            <Affected rows={[...leases, ...jobs]} title="Effect" cell={(row) => effectOn(row, how)} />
          )
        }
      </Loaded>
    </Confirm>
  );
}
