import './copy.css';
import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { Button } from './button.tsx';
import { toast } from './toast.tsx';

/** Plain HTTP has no clipboard API, so there the text is selected and copied the old way. */
async function copy(element: HTMLElement): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(element.textContent);
    return true;
  } catch {
    getSelection()?.selectAllChildren(element);
    return document.execCommand('copy');
  }
}

/** A command, an address or a secret, with a button that copies it. `label` finishes "Copy …". */
export function Copyable({ label, text }: { label: string; text: string }): VNode {
  const code = useRef<HTMLElement>(null);
  const onClick = async (): Promise<void> =>
    toast(
      code.current && (await copy(code.current)) ? 'Copied.' : 'It is selected. Press Ctrl+C to copy it.',
    );
  return (
    <div class="copyable">
      <code ref={code}>{text}</code>
      <Button kind="quiet" isSmall icon="copy" aria-label={`Copy ${label}`} title="Copy" onClick={onClick} />
    </div>
  );
}
