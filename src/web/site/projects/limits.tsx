// The page of one project's limits, and the list of the site's.
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import {
  collect,
  type Limit,
  type LimitRequest,
  type LimitStanding,
  type MatchOptions,
  type Project,
  type SiteLimits,
  type Standing,
} from '../../../client/index.ts';
import { isSame } from '../../../model/values/patch.ts';
import { Button } from '../../components/button.tsx';
import { ConfirmDialog } from '../../components/dialog.tsx';
import { SelectField } from '../../components/field.tsx';
import { ProgressBar } from '../../components/indicators.tsx';
import { toast } from '../../components/messages.tsx';
import { EmptyState, Loaded } from '../../components/placeholders.tsx';
import { Pane } from '../../components/section.tsx';
import { amountsText, amountText, quantityText } from '../../format/amounts.ts';
import { budgetDatesText, hoursText, isLow, rulesText } from '../../format/limits.ts';
import { requirementText, tryParseSelector } from '../../format/selector.ts';
import { listText } from '../../format/text.ts';
import { durationText } from '../../format/time.ts';
import { client } from '../../state/client.ts';
import { type Editable, PROJECT, SITE_LIMITS, useEdit } from '../../state/edit.ts';
import { useLoad } from '../../state/load.ts';
import { useZone } from '../../state/preferences.ts';
import { href, setQuery, useRoute } from '../../state/router.ts';
import { LimitForm } from './limit-form.tsx';

function scopeText({ where = '', perUser }: Limit, whole = 'The whole project'): string {
  const filters = tryParseSelector(where)?.map(requirementText) ?? [];
  return `${perUser ? 'Each person' : whole}, on ${filters.length > 0 ? `hosts with ${listText(filters)}` : 'all hosts'}`;
}

function Meter(props: { title: string; note: string; dates?: string; allowed: number; left: number }): VNode {
  const { title, note, dates, allowed, left } = props;
  return (
    <div>
      <strong>{title}</strong>
      <ProgressBar label={title} max={allowed} value={allowed - left} isLow={isLow(props)} />
      <span class="muted small">{note}</span>
      {dates && <p class="muted small">{dates}</p>}
    </div>
  );
}

/** Describes a limit, and shows how much of it is used. `children` are its buttons. */
function LimitCard(props: { usage: LimitStanding; children?: ComponentChildren }): VNode {
  const { usage, children } = props;
  const { limit, concurrent, budget } = usage;
  const zone = useZone();
  const rules = rulesText(limit, zone);
  return (
    <div class="card stack">
      <div class="row spread">
        <h3>{scopeText(limit)}</h3>
        <div class="row">{children}</div>
      </div>
      {rules && <p>{rules}</p>}
      {concurrent.length + budget.length > 0 && (
        <div class="columns">
          {concurrent.map(({ class: name, held, ...rest }) => (
            <Meter
              key={name}
              title={`${amountText(name, rest.allowed)} at once`}
              note={`${quantityText(name, held)} held now, ${quantityText(name, rest.left)} left`}
              {...rest}
            />
          ))}
          {budget.map((standing) => {
            const { class: name, spent, booked, ...rest } = standing;
            const hours = (amount: number): string => quantityText(name, Math.round(amount * 10) / 10);
            return (
              <Meter
                key={`${name} hours`}
                title={`${hoursText(name, rest.allowed)} in any ${durationText(limit.budget?.per ?? 0)}`}
                note={`${hours(spent)} spent, ${hours(booked)} booked, ${hours(rest.left)} left`}
                dates={budgetDatesText(standing, zone)}
                {...rest}
              />
            );
          })}
        </div>
      )}
    </div>
  );
}

interface OpenDialog<Owner> {
  readonly to: 'edit' | 'remove';
  /** The project, or the site's limits, as they were shown. */
  readonly owner: Owner;
  /** The limit to edit or remove. Without one, the dialog adds a limit. */
  readonly limit?: Limit | undefined;
}

interface LimitDialogProps<Owner extends SiteLimits> extends OpenDialog<Owner> {
  readonly kind: Editable<Owner>;
  /** Whom the limits bind, such as `vision` or `every project`. */
  readonly name: string;
  readonly save: (limits: LimitRequest[], match: MatchOptions) => Promise<unknown>;
  readonly onClose: () => void;
}

function LimitDialog<Owner extends SiteLimits>(props: LimitDialogProps<Owner>): VNode {
  const { to, owner, limit, kind, name, save, onClose } = props;
  const edit = useEdit(kind, owner);
  async function store(...wanted: LimitRequest[]): Promise<void> {
    await edit((match, { limits }) => {
      const index = limit ? limits.findIndex((each) => isSame(each, limit)) : limits.length;
      if (index < 0)
        throw new Error('Someone else has changed this limit. Close this to see it, then try again');
      const requests: readonly LimitRequest[] = limits;
      return save(requests.toSpliced(index, 1, ...wanted), match);
    });
    toast(`Saved the limits of ${name}.`);
  }
  if (to === 'edit') return <LimitForm limit={limit} onSave={store} onClose={onClose} />;
  return (
    <ConfirmDialog title="Remove this limit?" verb="Remove" onConfirm={() => store()} onClose={onClose}>
      <p>At once, {name} can book past it.</p>
    </ConfirmDialog>
  );
}

function LimitButtons({ onOpen }: { onOpen: (to: 'edit' | 'remove') => void }): VNode {
  return (
    <>
      <Button isSmall onClick={() => onOpen('edit')}>
        Edit
      </Button>
      <Button isSmall onClick={() => onOpen('remove')}>
        Remove
      </Button>
    </>
  );
}

function capsText({ concurrent, budget }: Limit): string {
  const hours = Object.entries(budget?.hours ?? {}).map(([name, amount]) => hoursText(name, amount));
  return [
    concurrent && `At most ${amountsText(concurrent)} at once.`,
    budget && `At most ${listText(hours)} in any ${durationText(budget.per)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** The limits that bind every project. What is used of them is on each project's page. */
export function SiteLimitList(): VNode {
  const site = useLoad((signal) => client.siteLimits.get({ signal }), []);
  const [dialog, setDialog] = useState<OpenDialog<SiteLimits>>();
  const zone = useZone();
  const close = (): void => {
    setDialog(undefined);
    site.reload();
  };
  const add = (owner: SiteLimits): VNode => (
    <Button icon="plus" onClick={() => setDialog({ to: 'edit', owner })}>
      Add a site limit
    </Button>
  );
  return (
    <Pane
      title="Limits for every project"
      lead="Each project is counted apart, and its own limits bind it too."
      action={site.data && add(site.data)}
    >
      <Loaded load={site}>
        {(owner) => (
          <>
            {owner.limits.length === 0 && <p class="muted">There are none.</p>}
            {owner.limits.map((limit, index) => (
              <div key={index} class="card stack">
                <div class="row spread">
                  <h3>{scopeText(limit, 'Each project')}</h3>
                  <div class="row">
                    <LimitButtons onOpen={(to) => setDialog({ to, owner, limit })} />
                  </div>
                </div>
                <p>
                  {capsText(limit)} {rulesText(limit, zone)}
                </p>
              </div>
            ))}
          </>
        )}
      </Loaded>
      {dialog && (
        <LimitDialog
          {...dialog}
          kind={SITE_LIMITS}
          name="every project"
          save={(limits, match) => client.siteLimits.put({ limits }, match)}
          onClose={close}
        />
      )}
    </Pane>
  );
}

function MemberPicker({ project, user }: Pick<Standing, 'project' | 'user'>): VNode {
  const { data: members = [] } = useLoad(
    (signal) => collect(client.projects.members(project).all({}, { signal })),
    [project],
  );
  const options = [
    { value: '', label: 'Yourself' },
    ...members.map(({ name }) => ({ value: name, label: name })),
  ];
  const value = members.some(({ name }) => name === user) ? (user ?? '') : '';
  return (
    <div class="site-filters">
      <SelectField
        label="Show the share of"
        options={options}
        value={value}
        onChange={(name) => setQuery({ user: name })}
      />
    </div>
  );
}

export function Limits({ project }: { project: string }): VNode {
  const user = useRoute().query.get('user') ?? undefined;
  const usage = useLoad(
    async (signal) => {
      // The project is read first, so that its version is never newer than the limits that are shown.
      const stored = await client.projects.get(project, { signal });
      return { stored, ...(await client.projects.limits(project, { user }, { signal })) };
    },
    [project, user],
    ['lease.*'],
  );
  const [dialog, setDialog] = useState<OpenDialog<Project>>();
  const shown = usage.data?.items.map(({ limit }) => limit) ?? [];
  const open = (to: 'edit' | 'remove', limit?: Limit): void =>
    setDialog(usage.data && { to, owner: usage.data.stored, limit });
  const close = (): void => {
    setDialog(undefined);
    usage.reload();
  };

  const lead = (
    <>
      They apply on all hosts but its own. Back to <a href={href(['site', 'projects'])}>all projects</a>.
    </>
  );
  const add = (
    <Button kind="primary" icon="plus" onClick={() => open('edit')}>
      Add a limit
    </Button>
  );
  return (
    <Pane title={`Limits of ${project}`} lead={lead} action={usage.data && add}>
      <Loaded load={usage}>
        {(data) => (
          <>
            {shown.length === 0 && (
              <EmptyState title={`${project} may book all that is free`}>
                Add a limit to cap how much it holds, how long, or how far ahead.
              </EmptyState>
            )}
            {shown.some(({ perUser }) => perUser) && <MemberPicker project={project} user={data.user} />}
            {data.items.map((item, index) => (
              <LimitCard key={index} usage={item}>
                {item.site ? (
                  <a href={href(['site', 'projects'])}>Set for every project</a>
                ) : (
                  <LimitButtons onOpen={(to) => open(to, item.limit)} />
                )}
              </LimitCard>
            ))}
          </>
        )}
      </Loaded>
      {dialog && (
        <LimitDialog
          {...dialog}
          kind={PROJECT}
          name={project}
          save={(limits, match) => client.projects.update(project, { limits }, match)}
          onClose={close}
        />
      )}
    </Pane>
  );
}
