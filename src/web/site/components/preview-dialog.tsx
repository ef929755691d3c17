import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { isSame } from '../../../model/values/patch.ts';
import { FormDialog } from '../../components/dialog.tsx';

interface PreviewDialogProps<Effect> {
  readonly title: string;
  /** The labels of the submit button: first to show the preview, and then to apply the change. */
  readonly verbs: readonly [loadPreview: string, act: string];
  /** The form's values. Changing them discards the preview. */
  readonly values: object;
  readonly loadPreview: () => Promise<Effect>;
  /** Returns the part of the preview that must be unchanged when the user confirms. */
  readonly comparedPart: (effect: Effect) => unknown;
  readonly show: (effect: Effect) => VNode;
  readonly act: (effect: Effect) => Promise<void>;
  readonly onClose: () => void;
  readonly children: ComponentChildren;
}

/**
 * A form that first shows the effect of a change. On confirmation it loads the preview again, and acts only
 * if that is the same.
 */
export function PreviewDialog<Effect>(props: PreviewDialogProps<Effect>): VNode {
  const { verbs, values, loadPreview, comparedPart, show, act, ...dialog } = props;
  const [latest, setLatest] = useState<{ values: object; effect: Effect }>();
  const shown = latest?.values === values ? latest : undefined;
  const submit = async (): Promise<void> => {
    const effect = await loadPreview();
    setLatest({ values, effect });
    if (!shown) return;
    if (!isSame(comparedPart(effect), comparedPart(shown.effect)))
      throw new Error('This has changed meanwhile, so nothing was done. Check it again, then confirm');
    await act(effect);
    dialog.onClose();
  };
  return (
    <FormDialog
      {...dialog}
      verb={verbs[shown ? 1 : 0]}
      onSubmit={submit}
      isWide
      outcome={shown && show(shown.effect)}
    />
  );
}
