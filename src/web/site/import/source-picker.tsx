// Lets the user choose, drop or paste a file to import.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { IMPORT_BOUNDS } from '../../../importers/bounds.ts';
import { Button } from '../../components/button.tsx';
import { Field } from '../../components/field.tsx';
import { ErrorNotice } from '../../components/messages.tsx';
import { useAction } from '../../state/action.ts';
import type { Source } from './source.ts';

interface SourcePickerProps {
  readonly formats: string;
  readonly example: string;
  readonly text: string;
  readonly onText: (text: string) => void;
  readonly onChosen: (source: Source) => void;
}

export function SourcePicker({ formats, example, text, onText, onChosen }: SourcePickerProps): VNode {
  const [isOver, setOver] = useState(false);
  const open = useAction(async (files: FileList | null | undefined) => {
    const [file, ...others] = files ?? [];
    if (!file || others.length > 0) throw new Error('Choose one file at a time');
    // The file is read as bytes, so that the importer detects the encoding. One byte over the limit is enough
    // for it to refuse the file.
    const buffer = await file
      .slice(0, IMPORT_BOUNDS.fileBytes + 1)
      .arrayBuffer()
      .catch(() => {
        throw new Error(`${file.name} cannot be read. Choose a file that you may open, and not a folder`);
      });
    onChosen({ name: file.name, bytes: new Uint8Array(buffer), mappings: [] });
  });
  const drag = (event: DragEvent): void => {
    event.preventDefault();
    setOver(event.type === 'dragover');
    if (event.type === 'drop') void open.run(event.dataTransfer?.files);
  };
  const paste = (event: Event): void => {
    event.preventDefault();
    onChosen({ name: 'The pasted text', bytes: new TextEncoder().encode(text), mappings: [] });
  };
  return (
    <>
      <label class="import-drop" data-over={isOver} onDragOver={drag} onDragLeave={drag} onDrop={drag}>
        <input
          class="visually-hidden"
          type="file"
          onChange={(event) => open.run(event.currentTarget.files)}
        />
        <span class="button button-primary">Choose a file</span>
        <span class="muted">or drop it here: {formats}</span>
      </label>
      <ErrorNotice error={open.error} />
      <form class="stack tight" onSubmit={paste}>
        <Field
          label="Or paste the list"
          hint="Cells copied from a spreadsheet will do. The first row names the columns."
        >
          {(attributes) => (
            <textarea
              class="input import-paste"
              rows={6}
              required
              spellcheck={false}
              placeholder={example}
              value={text}
              onInput={(event) => onText(event.currentTarget.value)}
              {...attributes}
            />
          )}
        </Field>
        <div>
          <Button type="submit">Preview</Button>
        </div>
      </form>
    </>
  );
}
