// The Import bookings tab: a lead brings a sheet or a calendar's export, checks how it was read, and books it.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { collect } from '../../../client/index.ts';
import type { ImportPlan } from '../../../importers/bookings/book.ts';
import { type Booking, bookedText } from '../../../importers/bookings/booking.ts';
import { ImportError, type Problem } from '../../../importers/problems.ts';
import type { Reading } from '../../../importers/tables/columns.ts';
import { Button } from '../../components/button.tsx';
import { type Option, Options, SelectField } from '../../components/field.tsx';
import { ErrorNotice, Notice, toast } from '../../components/messages.tsx';
import { Loaded } from '../../components/placeholders.tsx';
import { Pane } from '../../components/section.tsx';
import { type Column, PagedTable, Table } from '../../components/table.tsx';
import { countsText, countText, listText } from '../../format/text.ts';
import type { Zone } from '../../format/zone.ts';
import { useAction } from '../../state/action.ts';
import { client } from '../../state/client.ts';
import { now } from '../../state/clock.ts';
import { useLoad } from '../../state/load.ts';
import { useZone } from '../../state/preferences.ts';
import { href, navigate } from '../../state/router.ts';
import { useSession } from '../../state/session.ts';
import { Problems, Warnings } from './problems.tsx';
import { type Source, type SourceProps, withMapping } from './source.ts';
import { SourcePicker } from './source-picker.tsx';

const TITLE = 'Import bookings';
const EXAMPLE = 'Who,Server,GPUs,From,To,Note\nAda,gpu01,2,2027-03-01 09:00,2027-03-03 18:00,thesis';
const MOST_LISTED = 10;
const LONGEST_EXAMPLE = 60;

const TARGETS: readonly Option[] = Object.entries({
  who: 'Who',
  email: 'Their address',
  host: 'The host',
  gpus: 'How many GPUs',
  'gpu-ids': 'Which GPUs',
  date: 'The day',
  from: 'From',
  'start-time': 'The time of the start',
  to: 'To',
  'end-time': 'The time of the end',
  duration: 'How long',
  note: 'A note',
  ignore: 'Left out',
}).map(([value, label]) => ({ value, label }));

/** Returns what would be booked, or why the file cannot be read. */
async function planOf(source: Source, project: string, timeZone: string): Promise<ImportPlan | ImportError> {
  const { planLeaseImport } = await import('./lazy-importers.ts');
  return planLeaseImport(client, source.bytes, { ...source, project, timeZone, now: now() }).catch(
    (error: unknown) => (error instanceof ImportError ? error : Promise.reject(error)),
  );
}

function bookingColumns(zone: Zone): Column<{ booking: Booking }>[] {
  return [
    { title: 'Who', cell: ({ booking }) => booking.user },
    { title: 'What', cell: ({ booking }) => bookedText(booking) },
    { title: 'When', cell: ({ booking }) => zone.window(booking.start, booking.end) },
    { title: 'In the file', cell: ({ booking }) => booking.place },
  ];
}

function Columns({ reading, source, onChange }: SourceProps & { reading: Reading }): VNode {
  type Row = Reading['columns'][number];
  const columns: Column<Row>[] = [
    { title: 'Column', cell: ({ header }) => header },
    { title: 'Example', cell: ({ example }) => example?.slice(0, LONGEST_EXAMPLE) },
    {
      title: 'Read as',
      cell: ({ header, readAs }) => (
        <select
          class="input"
          aria-label={`Read ${header} as`}
          value={readAs === 'ignored' ? 'ignore' : readAs.split(' ')[0]}
          onChange={(event) =>
            onChange(withMapping(source, { column: header, target: event.currentTarget.value }))
          }
        >
          <Options options={TARGETS} />
        </select>
      ),
    },
  ];
  const keyOf = (row: Row): string => String(reading.columns.indexOf(row));
  return <Table label="Columns" columns={columns} rows={reading.columns} keyOf={keyOf} />;
}

function Plan({ plan, ...sourceProps }: SourceProps & { plan: ImportPlan }): VNode {
  const { fitting, clashes, past, known, reading } = plan;
  const columns = bookingColumns(useZone());
  const skipped = reading.skipped.map(({ place, reason }) => `${place} (${reason})`);
  const guesses = plan.guesses.map(([written, user]) => `“${written}” is ${user}`);
  const counts = {
    'to book': fitting.length,
    'with no room': clashes.length,
    past,
    'imported before': known,
  };
  const rows = countText(reading.rows, reading.columns.length > 0 ? 'row' : 'event');
  return (
    <>
      <Notice title={countsText(counts) || 'The file has no bookings'} isAlert>
        <p>
          {guesses.length > 0 && `Check the names: ${listText(guesses, guesses.length)}. `}
          {skipped.length > 0 && `Skipped: ${listText(skipped, MOST_LISTED)}.`}
        </p>
      </Notice>
      <Warnings warnings={reading.warnings} />
      {clashes.length > 0 && (
        <Pane title="These will be left out" lead="You can mend the file and import it again later.">
          <PagedTable
            label="Clashes"
            columns={[...columns, { title: 'Why', cell: ({ detail }) => detail }]}
            rows={clashes}
            keyOf={(clash) => String(clashes.indexOf(clash))}
            size={MOST_LISTED}
          />
        </Pane>
      )}
      {fitting.length > 0 && (
        <Pane title="These will be booked">
          <PagedTable
            label="Bookings"
            columns={columns}
            rows={fitting}
            keyOf={({ mark }) => mark}
            size={MOST_LISTED}
          />
        </Pane>
      )}
      <Pane title="How it was read" lead={`${rows}: ${reading.manner.join(', ')}.`}>
        {reading.columns.length > 0 && <Columns reading={reading} {...sourceProps} />}
      </Pane>
    </>
  );
}

/** Lets the user say who each unknown name is. */
function UnknownPeople({
  problems,
  project,
  source,
  onChange,
}: SourceProps & { problems: readonly Problem[]; project: string }): VNode {
  const members = useLoad(
    (signal) => collect(client.projects.members(project).all({}, { signal })),
    [project],
  );
  const options = [
    { value: '', label: 'Choose a person' },
    ...(members.data ?? []).map(({ name }) => ({ value: name, label: name })),
  ];
  const names = new Set(
    problems.flatMap(({ suggestion }) => (suggestion?.option === 'person' ? suggestion.value : [])),
  );
  return (
    <div class="site-filters">
      {[...names].map((name) => (
        <SelectField
          key={name}
          label={`Who is “${name}”?`}
          options={options}
          value=""
          onChange={(user) => onChange({ ...source, people: [...(source.people ?? []), [name, user]] })}
        />
      ))}
    </div>
  );
}

interface ReviewProps extends SourceProps {
  readonly project: string;
  readonly lead: string;
  readonly onRestart: () => void;
}

function Review({ project, lead, onRestart, ...sourceProps }: ReviewProps): VNode {
  const { source } = sourceProps;
  const zone = useZone();
  const plan = useLoad(() => planOf(source, project, zone.name), [source, project, zone.name]);
  const ready = plan.data instanceof ImportError || !plan.data?.fitting.length ? undefined : plan.data;
  const book = useAction(async (chosen: ImportPlan) => {
    const { bookPlan } = await import('./lazy-importers.ts');
    const { fitting, clashes } = await bookPlan(client, chosen);
    toast(`Booked ${countText(fitting.length, 'lease')}.`);
    if (clashes.length === 0) return navigate(href(['timeline']));
    plan.reload();
    throw new Error(
      `${countText(clashes.length, 'booking')} lost their room meanwhile. They are listed below`,
    );
  });
  const actions = (
    <>
      <Button onClick={onRestart}>Start again</Button>
      {ready && (
        <Button
          kind="primary"
          isBusy={book.isBusy || plan.isLoading}
          onClick={() => plan.isLoading || book.run(ready)}
        >
          Book {countText(ready.fitting.length, 'lease')}
        </Button>
      )}
    </>
  );
  return (
    <Pane title={TITLE} lead={lead} action={actions}>
      <ErrorNotice error={book.error} />
      <Loaded load={plan} label="Reading…">
        {(result) =>
          result instanceof ImportError ? (
            <Problems error={result} targets={TARGETS} {...sourceProps}>
              <UnknownPeople problems={result.problems} project={project} {...sourceProps} />
            </Problems>
          ) : (
            <Plan plan={result} {...sourceProps} />
          )
        }
      </Loaded>
    </Pane>
  );
}

export function ImportBookings(): VNode {
  const { project = '' } = useSession();
  const zone = useZone();
  const [text, setText] = useState('');
  const [source, setSource] = useState<Source>();
  const lead = `They are booked in ${project}, with times in ${zone.name}. You can change both at the top of the page.`;
  if (source)
    return (
      <Review {...{ source, project, lead }} onChange={setSource} onRestart={() => setSource(undefined)} />
    );
  return (
    <Pane title={TITLE} lead={lead}>
      <SourcePicker
        formats="a sheet as CSV, or a calendar’s export (.ics)"
        example={EXAMPLE}
        text={text}
        onText={setText}
        onChosen={setSource}
      />
    </Pane>
  );
}
