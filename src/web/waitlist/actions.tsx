// The buttons beside a waitlist entry: approve, decline and withdraw.
import type { VNode } from 'preact';
import type { WaitlistEntry } from '../../client/index.ts';
import { roleIn } from '../../model/people.ts';
import { Button } from '../components/button.tsx';
import { ConfirmDialog, Dialog, DialogButton } from '../components/dialog.tsx';
import { ErrorNotice, toast } from '../components/messages.tsx';
import { limitText } from '../format/limits.ts';
import { mayChange, titleOf } from '../holdings/holding.ts';
import { useReason } from '../holdings/people.tsx';
import { useAction } from '../state/action.ts';
import { client } from '../state/client.ts';
import { type Editable, editShown, useEdit } from '../state/edit.ts';
import { useSession } from '../state/session.ts';
import { entryStatusText, mayApprove } from './entry-text.ts';

/** An approval waives the limits that refuse the entry by then, so a change in those is a conflict. */
const ENTRY: Editable<WaitlistEntry> = {
  readAgain: ({ id }) => client.waitlist.get(id),
  summary: ({ status, blockedBy }, zone) => ({
    Status: status,
    Limits: blockedBy.map((finding) => limitText(finding, zone)).join(' '),
  }),
};

interface EntryProps {
  readonly entry: WaitlistEntry;
}

function ApproveButton({ entry }: EntryProps): VNode {
  const title = titleOf('Request', entry);
  const action = useAction(async () => {
    const after = await editShown(ENTRY, entry, (match) => client.waitlist.approve(entry.id, {}, match));
    toast(`Approved ${title}. ${entryStatusText(after)}.`);
  });
  return (
    <>
      <Button
        isSmall
        kind="primary"
        aria-label={`Approve ${title}`}
        isBusy={action.isBusy}
        onClick={() => action.run()}
      >
        Approve
      </Button>
      {/* A row has no room for an error. */}
      {action.error !== undefined && (
        <Dialog
          title={`Approve ${title}`}
          onClose={action.clear}
          actions={<Button onClick={() => action.run()}>Try again</Button>}
        >
          <ErrorNotice error={action.error} />
        </Dialog>
      )}
    </>
  );
}

type Ending = 'Decline' | 'Withdraw';

function EndDialog({ entry, verb, onClose }: EntryProps & { verb: Ending; onClose: () => void }): VNode {
  const edit = useEdit(ENTRY, entry);
  const [reason, reasonField] = useReason(entry, verb === 'Decline');
  async function end(): Promise<void> {
    const after = await edit((match) =>
      verb === 'Decline'
        ? client.waitlist.decline(entry.id, { reason }, match)
        : client.waitlist.delete(entry.id, { ...match, reason }),
    );
    toast(`${entryStatusText(after)}.`);
  }
  return (
    <ConfirmDialog
      title={`${verb} ${titleOf('Request', entry)}?`}
      verb={verb}
      onConfirm={end}
      onClose={onClose}
    >
      <p>
        It stops waiting, and loses its place.{entry.isChange && ' The lease stays as it is.'}
        {verb === 'Decline' && ' Its holder is told, with your reason.'}
      </p>
      {reasonField}
    </ConfirmDialog>
  );
}

/** One's own entry is withdrawn, and someone else's is declined. */
export function EntryActions({ entry }: EntryProps): VNode | null {
  const { me } = useSession();
  if (entry.status !== 'waiting' || !mayChange(me, entry)) return null;
  const isOwn = entry.user === null ? entry.askedBy === me.actor : entry.user === me.user;
  const verb = isOwn || roleIn(me, entry.project) !== 'lead' ? 'Withdraw' : 'Decline';
  return (
    <>
      {mayApprove(me, entry) && <ApproveButton entry={entry} />}
      <DialogButton
        isSmall
        aria-label={`${verb} ${titleOf('Request', entry)}`}
        dialog={(close) => <EndDialog entry={entry} verb={verb} onClose={close} />}
      >
        {verb}
      </DialogButton>
    </>
  );
}
