// The Import tab: the user picks a list of hosts, checks the preview, and confirms.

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
import { useLoad } from '../../state/load.ts';
import { href, navigate } from '../../state/router.ts';
import { isVersionMismatch } from '../components/form-values.ts';
import { Preview } from './preview.tsx';
import { Problems } from './problems.tsx';
import { type ImportPreview, previewImport, type Source, type SourceProps } from './source.ts';
import { SourcePicker } from './source-picker.tsx';

const TITLE = 'Import hosts';
const LEAD = 'Nothing changes until you have seen the preview and confirmed it.';

function Review({ source, onChange, onRestart }: SourceProps & { onRestart: () => void }): VNode {
  const preview = useLoad((signal) => previewImport(source, signal), [source]);
  const store = useAction(async (shown: ImportPreview) => {
    const { items, created } = await client.providers.putMany(shown.items).catch((error: unknown) => {
      if (!isVersionMismatch(error)) throw error;
      preview.reload();
      throw new Error(
        'The inventory changed meanwhile, and nothing was imported. Check the new preview, then import',
      );
    });
    toast(`Imported: ${countsText({ added: created, changed: items.length - created })}.`);
    navigate(href(['site', 'inventory']));
  });
  const { data } = preview;
  const ready = data instanceof ImportError || !data?.items.length ? undefined : data;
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
          onClick={() => preview.isLoading || store.run(ready)}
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
            <Preview preview={result} source={source} onChange={adjust} />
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
