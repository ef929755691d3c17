// The Import tab: the user chooses, drops or pastes a list of hosts, checks the preview, and confirms.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { ImportError } from '../../../importers/problems.ts';
import { Button } from '../../components/button.tsx';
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
import { TARGETS } from './column-targets.ts';
import { Preview } from './preview.tsx';
import { Problems } from './problems.tsx';
import { previewImport, type Source, type SourceProps } from './source.ts';
import { SourcePicker } from './source-picker.tsx';

const EXAMPLE = 'hostname,cpus,Memory (GiB),gpus,model\ngpu[01-16],64,512,8,A100';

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
            <Problems error={result} targets={TARGETS} source={source} onChange={adjust} />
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
      <SourcePicker
        formats="CSV, TSV, JSON, slurm.conf, or Slurm’s or Kubernetes’ list of nodes"
        example={EXAMPLE}
        text={text}
        onText={setText}
        onChosen={setSource}
      />
    </Pane>
  );
}
