// The Find view: the user says what they need, picks an offer, and books it.
import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Labels } from '../../client/index.ts';
import { Page, type View } from '../components/page.tsx';
import { EmptyState, Loaded, NoHosts } from '../components/placeholders.tsx';
import { useNow } from '../state/clock.ts';
import { useSiteLabels } from '../state/load.ts';
import { useZone } from '../state/preferences.ts';
import { href, navigate, useRoute } from '../state/router.ts';
import { useSession } from '../state/session.ts';
import { resourcesOf, type SearchRequest } from './layouts.ts';
import { Results } from './results.tsx';
import { SearchFields } from './search-fields.tsx';
import {
  bookableKinds,
  durationSecondsOf,
  formFromQuery,
  formToQuery,
  otherClasses,
  type SearchForm,
  type SearchKind,
  validateForm,
} from './search-form.ts';

/** Keeps the form in the URL. Half-typed values do not fit there, so they stay in state until it changes. */
function useSearchForm(): [SearchForm, (changes: Partial<SearchForm>) => void] {
  const { query } = useRoute();
  const zone = useZone();
  const [typed, setTyped] = useState<{ form: SearchForm; hash: string }>();
  const form = typed?.hash === location.hash ? typed.form : formFromQuery(query, zone);
  const latest = useRef(form);
  latest.current = form;
  const change = (changes: Partial<SearchForm>): void => {
    latest.current = { ...latest.current, ...changes };
    navigate(href(['find'], formToQuery(latest.current, zone)), 'replace');
    setTyped({ form: latest.current, hash: location.hash });
  };
  return [form, change];
}

function Finder({ site, project }: { site: Labels; project: string }): VNode {
  const [form, change] = useSearchForm();
  const zone = useZone();
  const [kinds, others] = [bookableKinds(site), otherClasses(site)];
  const kind = kinds.find((each) => each === form.kind) ?? (kinds[0] as SearchKind);
  const className =
    kind === 'other' ? (others.find((name) => name === form.className) ?? (others[0] as string)) : kind;
  const errors = validateForm(form, kind, zone, useNow());
  const request: SearchRequest = {
    kind,
    className,
    count: kind === 'other' ? 1 : Number(form.count),
    resources: resourcesOf(form, kind, className),
    where: form.where || undefined,
    seconds: durationSecondsOf(form),
    start: zone.fromInput(form.start ?? ''),
  };
  return (
    <div class="find">
      <SearchFields site={site} form={{ ...form, kind, className }} errors={errors} onChange={change} />
      <Results
        request={Object.values(errors).some(Boolean) ? undefined : request}
        project={project}
        onChange={change}
      />
    </div>
  );
}

function Find(): VNode {
  const { project } = useSession();
  const site = useSiteLabels();
  return (
    <Page title="Find and book" lead="Say what you need, and pick a time at which it is free.">
      {project === undefined ? (
        <EmptyState icon="account" title="You are in no project">
          Leases belong to projects. Ask an administrator to add you to one.
        </EmptyState>
      ) : (
        <Loaded load={site}>
          {(data) =>
            bookableKinds(data).length > 0 ? <Finder site={data} project={project} /> : <NoHosts />
          }
        </Loaded>
      )}
    </Page>
  );
}

export const findView: View = { name: 'find', title: 'Find', icon: 'search', component: Find };
