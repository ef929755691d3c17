import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { isSame } from '../../../model/values/patch.ts';
import { FormDialog } from '../../components/dialog.tsx';

interface PreviewDialogProps<Effect> {
  readonly title: string;
  /** The button that shows the effect, and then the one that brings it about. */
  readonly verbs: readonly [loadPreview: string, act: string];
  /** The form's values. A preview is void once they change. */
  readonly values: object;
  readonly loadPreview: () => Promise<Effect>;
  /** What must still hold for a preview to be confirmed. */
  readonly comparedPart: (effect: Effect) => unknown;
  readonly show: (effect: Effect) => VNode;
  readonly act: (effect: Effect) => Promise<void>;
  readonly onClose: () => void;
  readonly children: ComponentChildren;
}

/** A form that does nothing until it has shown the effect, and has found it to be the same again. */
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
