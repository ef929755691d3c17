import type { VNode } from 'preact';
import type { Series } from '../../../client/index.ts';
import { isTentative, isUpcoming } from '../../../model/lease-status.ts';
import { counted } from '../../format/words.ts';
import { DialogButton } from '../../holdings/dialog-button.tsx';
import { mayChange, titleOf } from '../../holdings/holding.ts';
import { Rename } from '../../holdings/rename.tsx';
import { Button } from '../../parts/button.tsx';
import { Confirm } from '../../parts/confirm.tsx';
import { Notice } from '../../parts/notice.tsx';
import { Refusal } from '../../parts/refusal.tsx';
import { toast } from '../../parts/toast.tsx';
import { useAction } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { useSession } from '../../state/session.ts';
import { ChangeSeriesTimes } from './change-times.tsx';

export interface SeriesProps {
  readonly series: Series;
  readonly onChange: () => void;
}

export function SeriesActions({ series, onChange }: SeriesProps): VNode | null {
  const { me } = useSession();
  const waiting = series.leases.filter(isUpcoming);
  const [next] = waiting;
  if (!next || !mayChange(me, series)) return null;
  async function cancel(): Promise<void> {
    await client.series.delete(series.id);
    toast('Cancelled the series.');
    onChange();
  }
  const confirmation = (close: () => void): VNode => (
    <Confirm
      title={`Cancel ${titleOf('Series', series)}?`}
      verb="Cancel series"
      onConfirm={cancel}
      onClose={close}
    >
      <p>This cancels {counted(waiting.length, 'lease')}. One that has started runs to its end.</p>
    </Confirm>
  );
  return (
    <>
      <Rename
        name={series.name}
        onRename={(name) => client.series.update(series.id, { name }).then(onChange)}
      />
      <DialogButton
        dialog={(close) => (
          <ChangeSeriesTimes series={series} next={next} onChange={onChange} onClose={close} />
        )}
      >
        Change times
      </DialogButton>
      <DialogButton dialog={confirmation}>Cancel series</DialogButton>
    </>
  );
}

export function HeldSeries({ series, onChange }: SeriesProps): VNode | null {
  const { me } = useSession();
  const action = useAction(() => client.series.confirm(series.id).then(onChange));
  if (!series.leases.some(isTentative) || !mayChange(me, series)) return null;
  return (
    <>
      <Notice tone="warn">
        <div class="row spread">
          <p>These leases are only held, and lapse unless they are confirmed.</p>
          <Button kind="primary" icon="check" isBusy={action.isBusy} onClick={() => action.run()}>
            Confirm all
          </Button>
        </div>
      </Notice>
      <Refusal error={action.error} />
    </>
  );
}
