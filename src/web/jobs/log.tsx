// The log on a job's page.
import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Job, LogPiece, LogQuery } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { SelectField } from '../components/field.tsx';
import { Loaded } from '../components/placeholders.tsx';
import { Section } from '../components/section.tsx';
import { client } from '../state/client.ts';
import { type Load, useLoad, usePoll } from '../state/load.ts';
import { logText, newestPieces } from './log-text.ts';
import { isUnfinished } from './status-text.ts';

const KEPT_CHARACTERS = 128 * 1024;
const NEAR_END_PIXELS = 24;

/** Loads the end of a job's output. Each refresh fetches only what is new. */
function useOutput(job: Job): Load<readonly LogPiece[]> {
  const loaded = useRef<{ pieces: readonly LogPiece[]; from: LogQuery }>({
    pieces: [],
    from: { tail: KEPT_CHARACTERS },
  });
  const load = useLoad(
    async (signal) => {
      for (let hasMore = true; hasMore; ) {
        const { pieces, from } = loaded.current;
        const { items, next, resume } = await client.jobs.logs(
          job.id,
          { ...from, limit: BOUNDS.pageSize },
          { signal },
        );
        loaded.current = {
          pieces: items.length > 0 ? newestPieces([...pieces, ...items], KEPT_CHARACTERS) : pieces,
          from: { cursor: resume },
        };
        hasMore = next !== null;
      }
      return loaded.current.pieces;
    },
    [job.id],
    ['job.*'],
  );
  // The last of the output may arrive after the job has ended.
  usePoll(load.reload, isUnfinished(job) ? 2 : 15);
  return load;
}

/** Shows the output and keeps it scrolled to the end, unless the user has scrolled away. */
function Output({ pieces, copy }: { pieces: readonly LogPiece[]; copy: number }): VNode {
  const text = useMemo(() => logText(pieces, copy), [pieces, copy]);
  const box = useRef<HTMLElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text]);
  const onScroll = ({
    currentTarget: { scrollTop, scrollHeight, clientHeight },
  }: {
    currentTarget: HTMLElement;
  }): void => {
    isAtEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PIXELS;
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section ref={box} class="job-log" aria-label="Output" tabIndex={0} onScroll={onScroll}>
      <pre>{text}</pre>
    </section>
  );
}

export function Log({ job }: { job: Job }): VNode {
  const load = useOutput(job);
  const [chosen, choose] = useState<string>();
  const copies = [...new Map(load.data?.map(({ copy, provider }) => [copy, provider]))].sort(
    ([a], [b]) => a - b,
  );
  const options = copies.map(([copy, provider]) => ({
    value: String(copy),
    label: `Copy ${copy + 1} on ${provider}`,
  }));
  const shown = (options.find(({ value }) => value === chosen) ?? options[0])?.value;
  const none = isUnfinished(job)
    ? 'No output yet. It appears here as the job writes it.'
    : 'No output is kept for this job.';
  return (
    <Section title="Log">
      <Loaded load={load}>
        {(pieces) =>
          shown === undefined ? (
            <p class="muted">{none}</p>
          ) : (
            <>
              {options.length > 1 && (
                <SelectField label="Output of" value={shown} options={options} onChange={choose} />
              )}
              <Output pieces={pieces} copy={Number(shown)} />
              <p class="muted small">
                A long log shows only its end here. <code>leasehold jobs logs {job.id.slice(0, 8)}</code>{' '}
                prints all of it.
              </p>
            </>
          )
        }
      </Loaded>
    </Section>
  );
}
