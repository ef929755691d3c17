import './find.css';
import type { VNode } from 'preact';
import type { Labels } from '../../client/index.ts';
import type { View } from '../frame/view.ts';
import { NoHosts } from '../parts/no-hosts.tsx';
import { Page } from '../parts/page.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { client } from '../state/client.ts';
import { useLoad } from '../state/load.ts';
import { useNow } from '../state/now.ts';
import { useSession } from '../state/session.ts';
import { useZone } from '../state/zone.ts';
import { WishForm } from './form.tsx';
import { type Need, resourcesOf } from './layouts.ts';
import { Results } from './results.tsx';
import { kindsIn, otherClasses } from './stock.ts';
import { useWish } from './use-wish.ts';
import { faultsIn, type Kind, secondsIn } from './wish.ts';

function Finder({ site, project }: { site: Labels; project: string }): VNode {
  const [wish, change] = useWish();
  const zone = useZone();
  const [kinds, others] = [kindsIn(site), otherClasses(site)];
  const kind = kinds.find((each) => each === wish.kind) ?? (kinds[0] as Kind);
  const className =
    kind === 'other' ? (others.find((name) => name === wish.className) ?? (others[0] as string)) : kind;
  const faults = faultsIn(wish, kind, zone, useNow());
  const need: Need = {
    kind,
    className,
    count: kind === 'other' ? 1 : Number(wish.count),
    resources: resourcesOf(wish, kind, className),
    where: wish.where || undefined,
    seconds: secondsIn(wish),
    start: zone.fromInput(wish.start ?? ''),
  };
  return (
    <div class="find">
      <WishForm site={site} wish={{ ...wish, kind, className }} faults={faults} onChange={change} />
      <Results
        need={Object.values(faults).some(Boolean) ? undefined : need}
        project={project}
        onChange={change}
      />
    </div>
  );
}

/** The first screen: say what you need, pick an offer, book it. */
function Find(): VNode {
  const { project } = useSession();
  const site = useLoad((signal) => client.labels({}, { signal }), [], ['provider.*']);
  return (
    <Page title="Find and book" lead="Say what you need, and pick a time at which it is free.">
      {project === undefined ? (
        <Empty icon="account" title="You are in no project">
          Leases belong to projects. Ask an administrator to add you to one.
        </Empty>
      ) : (
        <Loaded load={site}>
          {(data) => (kindsIn(data).length > 0 ? <Finder site={data} project={project} /> : <NoHosts />)}
        </Loaded>
      )}
    </Page>
  );
}

export const findView: View = { name: 'find', title: 'Find', icon: 'search', component: Find };
