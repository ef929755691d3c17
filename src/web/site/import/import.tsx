// The Import tab: the user chooses, drops or pastes a list of hosts, checks the preview, and confirms.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { IMPORT_BOUNDS } from '../../../importers/bounds.ts';
import { ImportError } from '../../../importers/problems.ts';
import { Button } from '../../components/button.tsx';
import { Field } from '../../components/field.tsx';
import { ErrorNotice, toast } from '../../components/messages.tsx';
import { Loaded } from '../../components/placeholders.tsx';
import { Pane } from '../../components/section.tsx';
import { countsText, countText } from '../../format/text.ts';
import { useAction } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { isVersionMismatch } from '../../state/edit.ts';
import { useLoad } from '../../state/load.ts';
import { href, navigate } from '../../state/router.ts';
import { NOBODY, useAffected } from '../components/preview-dialog.tsx';
import { Preview } from './preview.tsx';
import { Problems } from './problems.tsx';
import { previewImport, type Source, type SourceProps } from './source.ts';

const EXAMPLE = 'hostname,cpus,Memory (GiB),gpus,model\ngpu[01-16],64,512,8,A100';

interface SourcePickerProps {
  readonly text: string;
  readonly onText: (text: string) => void;
  readonly onChosen: (source: Source) => void;
}

function SourcePicker({ text, onText, onChosen }: SourcePickerProps): VNode {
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
        <span class="muted">
          or drop it here: CSV, TSV, JSON, slurm.conf, or Slurm’s or Kubernetes’ list of nodes
        </span>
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
              placeholder={EXAMPLE}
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

const TITLE = 'Import hosts';
const LEAD = 'Nothing changes until you have seen the preview and confirmed it.';

function Review({ source, onChange, onRestart }: SourceProps & { onRestart: () => void }): VNode {
  const preview = useLoad((signal) => previewImport(source, signal), [source]);
  const { data } = preview;
  const ready = data instanceof ImportError || !data?.items.length ? undefined : data;
  const items = [...(ready?.items ?? [])];
  const affected = useAffected(ready, async () =>
    ready ? client.preview({ operation: 'putProviders', body: { items } }) : NOBODY,
  );
  async function importAll(): Promise<void> {
    const { created } = await client.providers.putMany(items);
    toast(`Imported: ${countsText({ added: created, changed: items.length - created })}.`);
    navigate(href(['site', 'inventory']));
  }
  const store = useAction(() =>
    affected.confirm(importAll).catch((error: unknown) => {
      if (!isVersionMismatch(error)) throw error;
      preview.reload();
      throw new Error(
        'The inventory changed meanwhile, and nothing was imported. Check the new preview, then import',
      );
    }),
  );
  const adjust = (changed: Source): void => {
    store.clear();
    onChange(changed);
  };
  const actions = (
    <>
      {(source.mappings.length > 0 || source.decimalMark) && (
        <Button kind="quiet" onClick={() => adjust({ ...source, mappings: [], decimalMark: undefined })}>
          Undo my choices
        </Button>
      )}
      <Button onClick={onRestart}>Start again</Button>
      {ready && (
        <Button
          kind="primary"
          isBusy={store.isBusy || preview.isLoading}
          disabled={!affected.isShown}
          onClick={() => preview.isLoading || store.run()}
        >
          Import {countText(ready.items.length, ready.totals.pools > 0 ? 'provider' : 'host')}
        </Button>
      )}
    </>
  );
  return (
    <Pane title={TITLE} lead={LEAD} action={actions}>
      <ErrorNotice error={store.error} />
      <Loaded load={preview} label="Reading…">
        {(result) =>
          result instanceof ImportError ? (
            <Problems error={result} source={source} onChange={adjust} />
          ) : (
            <Preview preview={result} source={source} onChange={adjust}>
              {ready && affected.content}
            </Preview>
          )
        }
      </Loaded>
    </Pane>
  );
}

export function Import(): VNode {
  const [text, setText] = useState('');
  const [source, setSource] = useState<Source>();
  if (source) return <Review source={source} onChange={setSource} onRestart={() => setSource(undefined)} />;
  return (
    <Pane title={TITLE} lead={LEAD}>
      <SourcePicker text={text} onText={setText} onChosen={setSource} />
    </Pane>
  );
}
