// Carries each mistake from a dialog's error notice to the field that it is about.
import { createContext } from 'preact';
import { useContext, useEffect, useLayoutEffect, useMemo } from 'preact/hooks';
import type { Mistake } from '../format/causes.ts';
import { localSentence, mistakesOf } from '../format/errors.ts';
import { useZone } from '../state/preferences.ts';
import { Store, useStore } from '../state/store.ts';

/** The fields of one dialog, and the mistakes that they show. */
export class FormMistakes {
  readonly paths = new Set<string>();
  readonly shown = new Store<readonly Mistake[]>([]);
}

export const MistakesContext = createContext<FormMistakes | undefined>(undefined);

/** Outside a dialog no field shows a mistake, so the notice shows them all. */
const NONE = new FormMistakes();

function isAt(path: string, mistake: Mistake): boolean {
  return `${mistake.path}.`.startsWith(`${path}.`);
}

/** Returns the mistake in the field with this path, and a function that clears it once the user edits the field. */
export function useMistake(path: string | undefined): [text: string | undefined, clear: () => void] {
  const form = useContext(MistakesContext);
  const zone = useZone();
  const shown = useStore((form ?? NONE).shown);
  useLayoutEffect(() => {
    if (path === undefined) return undefined;
    form?.paths.add(path);
    return () => void form?.paths.delete(path);
  }, [form, path]);
  const own = shown.filter((mistake) => path !== undefined && isAt(path, mistake));
  const text = own.map(({ message }) => localSentence(message, zone)).join(' ');
  return [text || undefined, () => text && form?.shown.set(shown.filter((each) => !own.includes(each)))];
}

/**
 * Shows an error's mistakes at their fields, and moves the focus to the first. It returns whether the fields
 * tell the whole error, and whether any is still marked.
 */
export function useMistakesAtFields(error: unknown): { isAtFields: boolean; isMarked: boolean } {
  const form = useContext(MistakesContext);
  const { mistakes, isAtFields } = useMemo(() => {
    const all = mistakesOf(error);
    const placed = all.filter((mistake) => [...(form?.paths ?? [])].some((path) => isAt(path, mistake)));
    return { mistakes: placed, isAtFields: all.length > 0 && placed.length === all.length };
  }, [form, error]);
  useLayoutEffect(() => {
    if (mistakes.length === 0) return undefined;
    form?.shown.set(mistakes);
    return () => form?.shown.set([]);
  }, [mistakes]);
  useEffect(() => {
    if (mistakes.length === 0) return;
    const field = document.querySelector('dialog[open] .field-error')?.parentElement;
    field?.querySelector<HTMLElement>('input, select, textarea')?.focus();
  }, [mistakes]);
  return { isAtFields, isMarked: useStore((form ?? NONE).shown).length > 0 };
}
