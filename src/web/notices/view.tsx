// The Notices view: what the user was told, and what the current project was told about its programs' leases.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Notice } from '../../client/index.ts';
import { Badge } from '../components/indicators.tsx';
import { Page, Tabs, type View, type ViewProps } from '../components/page.tsx';
import { EmptyState, Loaded } from '../components/placeholders.tsx';
import { Pager } from '../components/table.tsx';
import { client } from '../state/client.ts';
import { useLoad, usePoll } from '../state/load.ts';
import { useZone } from '../state/preferences.ts';
import { href } from '../state/router.ts';
import { useSession } from '../state/session.ts';
import { NoticeSettingsButton, ProjectAddress } from './settings.tsx';
import { markSeen, seenThrough } from './unread.ts';

const PAGE_ROWS = 25;

function Item({ notice, isNew }: { notice: Notice; isNew: boolean }): VNode {
  const { subject, text, time, path } = notice;
  return (
    <li>
      <div class="told-head">
        <a href={href(path.split('/'))}>{subject}</a>
        {isNew && <Badge tone="info">New</Badge>}
        <time class="muted small" dateTime={time}>
          {useZone().dayAndTime(time)}
        </time>
      </div>
      <p class="told-text">{text}</p>
    </li>
  );
}

/** Lists a project's notices, or with no `project` the user's own. */
function List({ project }: { project: string | undefined }): VNode {
  const { actor } = useSession().me;
  const timeZone = useZone().name;
  const [pages, setPages] = useState<readonly { cursor: string; before: number }[]>([]);
  const [seenBefore] = useState(() => (project === undefined ? seenThrough(actor) : Infinity));
  const { cursor, before = 0 } = pages.at(-1) ?? {};
  const load = useLoad(
    (signal) => client.notices.list({ project, timeZone, limit: PAGE_ROWS, cursor }, { signal }),
    [timeZone, cursor],
    ['lease.*', 'job.*'],
  );
  usePoll(load.reload);
  const latest =
    project === undefined && cursor === undefined && !load.isLoading ? load.data?.items[0]?.seq : undefined;
  useEffect(() => {
    if (latest !== undefined) markSeen(actor, latest);
  }, [actor, latest]);
  return (
    <Loaded load={load}>
      {({ items, next }) =>
        items.length === 0 && next === null && cursor === undefined ? (
          <EmptyState icon="bell" title="No notices">
            You see here when a lease is ready, is about to end, or is changed by someone else.
          </EmptyState>
        ) : (
          <div class="stack tight">
            <ul class="told" aria-label="Notices">
              {items.map((notice) => (
                <Item key={`${notice.seq} ${notice.kind}`} notice={notice} isNew={notice.seq > seenBefore} />
              ))}
            </ul>
            <Pager
              before={before}
              shown={items.length}
              onPrevious={() => setPages(pages.slice(0, -1))}
              onNext={
                next === null
                  ? undefined
                  : () =>
                      next !== cursor && setPages([...pages, { cursor: next, before: before + items.length }])
              }
            />
          </div>
        )
      }
    </Loaded>
  );
}

function Notices({ rest }: ViewProps): VNode {
  const { me, project: current } = useSession();
  const project = me.user === null || rest[0] === 'project' ? current : undefined;
  const tabs = [
    { label: 'Yours', href: href(['notices']), isCurrent: project === undefined },
    { label: `Programs of ${current}`, href: href(['notices', 'project']), isCurrent: project !== undefined },
  ];
  return (
    <Page
      title="Notices"
      lead="They stay for 30 days."
      actions={me.user !== null && project === undefined && <NoticeSettingsButton name={me.user} />}
    >
      {me.user !== null && current !== undefined && <Tabs label="Whose notices" tabs={tabs} />}
      {project !== undefined && <ProjectAddress key={project} name={project} />}
      <List key={`list of ${project}`} project={project} />
    </Page>
  );
}

export const noticesView: View = {
  name: 'notices',
  title: 'Notices',
  icon: 'bell',
  component: Notices,
  isInMenu: true,
};
