import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { ImportError } from '../../../importers/problems.ts';
import { counted } from '../../format/words.ts';
import { Button } from '../../parts/button.tsx';
import { ErrorNotice } from '../../parts/notice.tsx';
import { Pane } from '../../parts/section.tsx';
import { Loaded } from '../../parts/states.tsx';
import { toast } from '../../parts/toast.tsx';
import { useAction } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { useLoad } from '../../state/load.ts';
import { href, navigate } from '../../state/router.ts';
import { countsText } from '../parts/counts.ts';
import { isStale } from '../parts/forms.ts';
import { ChooseSource } from './choose.tsx';
import { Preview } from './preview.tsx';
import { type Adjusting, Problems } from './problems.tsx';
import { type Reading, read, type Source } from './reading.ts';

const TITLE = 'Import hosts';
const LEAD = 'Nothing changes until you have seen the preview and confirmed it.';

function Review({ source, onChange, onRestart }: Adjusting & { onRestart: () => void }): VNode {
  const reading = useLoad((signal) => read(source, signal), [source]);
  const store = useAction(async (shown: Reading) => {
    const { items, created } = await client.providers.putMany(shown.items).catch((error: unknown) => {
      if (!isStale(error)) throw error;
      reading.reload();
      throw new Error(
        'The inventory changed meanwhile, and nothing was imported. Check the new preview, then import',
      );
    });
    toast(`Imported: ${countsText({ added: created, changed: items.length - created })}.`);
    navigate(href(['site', 'inventory']));
  });
  const { data } = reading;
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
          isBusy={store.isBusy || reading.isLoading}
          onClick={() => reading.isLoading || store.run(ready)}
        >
          Import {counted(ready.items.length, ready.totals.pools > 0 ? 'provider' : 'host')}
        </Button>
      )}
    </>
  );
  return (
    <Pane title={TITLE} lead={LEAD} action={actions}>
      <ErrorNotice error={store.error} />
      <Loaded load={reading} label="Reading…">
        {(result) =>
          result instanceof ImportError ? (
            <Problems error={result} source={source} onChange={adjust} />
          ) : (
            <Preview reading={result} source={source} onChange={adjust} />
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
      <ChooseSource text={text} onText={setText} onChosen={setSource} />
    </Pane>
  );
}
