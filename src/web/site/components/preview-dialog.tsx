// Shows what a change would do before it is made, and makes it only if that is still so.
import type { ComponentChildren, VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { MatchOptions } from '../../../client/index.ts';
import { isSame } from '../../../model/values/patch.ts';
import { Button } from '../../components/button.tsx';
import { ConfirmDialog, FormDialog } from '../../components/dialog.tsx';
import { ErrorNotice } from '../../components/messages.tsx';
import { Loading } from '../../components/placeholders.tsx';
import { isUnknownOutcome } from '../../format/errors.ts';
import { type Editable, useEdit, type Versioned } from '../../state/edit.ts';
import { useLoad } from '../../state/load.ts';
import { Affected, type Effects, effectsOf } from './affected.tsx';

interface ReviewTerms<Effect> {
  /** What the change is made from, such as a form's values. Other values discard the preview. */
  readonly values: unknown;
  readonly loadPreview: () => Promise<Effect>;
  /** Returns the part of the preview that must be unchanged when the user confirms. */
  readonly comparedPart: (effect: Effect) => unknown;
  /** Tells whether the change may be made without showing this preview. By default none may. */
  readonly isHarmless?: (effect: Effect) => boolean;
}

interface Review<Effect> {
  readonly shown: Effect | undefined;
  show(): Promise<Effect>;
  /** Loads the preview, and calls `act` if the user has seen that very preview, or it is harmless. */
  confirm(act: (effect: Effect) => Promise<unknown>): Promise<void>;
}

function useReview<Effect>({
  values,
  loadPreview,
  comparedPart,
  isHarmless,
}: ReviewTerms<Effect>): Review<Effect> {
  const [latest, setLatest] = useState<{ values: unknown; effect: Effect }>();
  const shown = latest && latest.values === values ? latest.effect : undefined;
  // A change that got no answer may have been made, and a new preview would then describe a second one.
  const unanswered = useRef<Effect>(undefined);
  async function show(): Promise<Effect> {
    const effect = await loadPreview();
    setLatest({ values, effect });
    return effect;
  }
  async function confirm(act: (effect: Effect) => Promise<unknown>): Promise<void> {
    const effect = shown !== undefined && shown === unanswered.current ? shown : await show();
    if (!isHarmless?.(effect)) {
      if (shown === undefined) return;
      if (!isSame(comparedPart(effect), comparedPart(shown)))
        throw new Error('This has changed meanwhile, so nothing was done. Check it again, then confirm');
    }
    unanswered.current = undefined;
    await act(effect).catch((error: unknown) => {
      if (isUnknownOutcome(error)) unanswered.current = effect;
      throw error;
    });
  }
  return { shown, show, confirm };
}

interface PreviewDialogProps<Effect> extends ReviewTerms<Effect> {
  readonly title: string;
  /** The labels of the submit button: before the preview is shown, and after. */
  readonly verbs: readonly [loadPreview: string, act: string];
  readonly show: (effect: Effect) => VNode;
  readonly act: (effect: Effect) => Promise<void>;
  readonly onClose: () => void;
  readonly children: ComponentChildren;
}

/** A form whose first submission shows the effect of its change, and whose second makes it. */
export function PreviewDialog<Effect>(props: PreviewDialogProps<Effect>): VNode {
  const { title, verbs, show, act, isHarmless, onClose, children } = props;
  const review = useReview(props);
  const shown = review.shown !== undefined && !isHarmless?.(review.shown) ? review.shown : undefined;
  return (
    <FormDialog
      title={title}
      verb={verbs[shown === undefined ? 0 : 1]}
      onSubmit={() => review.confirm(act)}
      onClose={onClose}
      isWide={!isHarmless || shown !== undefined}
      outcome={shown === undefined ? undefined : show(shown)}
    >
      {children}
    </FormDialog>
  );
}

/** The props of a `PreviewDialog` for an edit that is saved at once unless it affects someone. */
export const IF_ANYONE_IS_AFFECTED = {
  comparedPart: effectsOf,
  isHarmless: ({ leases, jobs }: Effects): boolean =>
    [...leases, ...jobs].every(({ effect }) => effect === 'restored'),
  show: (effects: Effects): VNode => <Affected {...effects} />,
};

export const NOBODY: Effects = { leases: [], jobs: [] };

interface ShownAtOnce extends Pick<Review<Effects>, 'confirm'> {
  readonly isShown: boolean;
  /** The list of who is affected, a spinner, or the reason why there is no list. */
  readonly content: VNode;
}

/** Loads who is affected at once, for a change that needs no form. */
export function useAffected(values: unknown, loadPreview: () => Promise<Effects>): ShownAtOnce {
  const { shown, show, confirm } = useReview({ values, loadPreview, comparedPart: effectsOf });
  const loading = useLoad(show, [values]);
  const failure = (
    <>
      <ErrorNotice error={loading.error} />
      <div>
        <Button onClick={loading.reload}>Check again</Button>
      </div>
    </>
  );
  const waiting = loading.error === undefined ? <Loading label="Finding who is affected…" /> : failure;
  return { confirm, isShown: shown !== undefined, content: shown ? <Affected {...shown} /> : waiting };
}

interface ConfirmAffectedDialogProps<Item extends Versioned> {
  readonly title: string;
  readonly verb: string;
  readonly kind: Editable<Item>;
  readonly record: Item;
  readonly loadPreview: () => Promise<Effects>;
  readonly onConfirm: (match: MatchOptions) => Promise<unknown>;
  readonly onClose: () => void;
  readonly children: ComponentChildren;
}

/** Asks for confirmation of a change to a record. It cannot be given until the dialog lists who is affected. */
export function ConfirmAffectedDialog<Item extends Versioned>(
  props: ConfirmAffectedDialogProps<Item>,
): VNode {
  const { kind, record, loadPreview, onConfirm, children, ...dialog } = props;
  const edit = useEdit(kind, record);
  const { isShown, content, confirm } = useAffected(null, loadPreview);
  return (
    <ConfirmDialog {...dialog} isWide isDisabled={!isShown} onConfirm={() => confirm(() => edit(onConfirm))}>
      {children}
      {content}
    </ConfirmDialog>
  );
}
