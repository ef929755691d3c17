// The "How to connect" section of a lease's page.
import type { ComponentType, VNode } from 'preact';
import type { Lease, User } from '../../client/index.ts';
import { labelValueOf, PROJECT_KEY } from '../../model/values/kubernetes-names.ts';
import { groupBy } from '../../model/values/lists.ts';
import { Copyable } from '../components/button.tsx';
import { Notice } from '../components/messages.tsx';
import { Loaded } from '../components/placeholders.tsx';
import { Section } from '../components/section.tsx';
import { listText } from '../format/text.ts';
import { providersOf, providersText } from '../holdings/holding.ts';
import { client, fetchProviders } from '../state/client.ts';
import { useLoad } from '../state/load.ts';
import { href } from '../state/router.ts';
import { useSession } from '../state/session.ts';
import {
  type AccessMethod,
  accessMethodOf,
  podSpec,
  sbatchCommand,
  serverCommands,
  sshCommands,
  type UsableCopy,
  usableCopies,
} from './connect-commands.ts';

const MAX_HOSTS = 4;

interface InstructionsProps {
  readonly lease: Lease;
  /** The copies that are reached by this method. */
  readonly copies: readonly UsableCopy[];
  /** The signed-in user, or null for a token that belongs to nobody. */
  readonly user: User | null;
}

type LoginProps = InstructionsProps & { readonly login: string };

/** Wraps the instructions of a method that admits only each copy's own user, by their login. */
function requiringLogin(Instructions: ComponentType<LoginProps>): ComponentType<InstructionsProps> {
  return ({ lease, copies, user }) => {
    const own = copies.filter((copy) => copy.user === user?.name);
    const holders = [...new Set(copies.flatMap((copy) => copy.user ?? []))];
    if (holders.length === 0)
      return (
        <p>
          No person holds this lease, so it lets nobody in to {providersText(copies)}. Hand it out to someone.
        </p>
      );
    if (own.length === 0)
      return (
        <p>
          Only {listText(holders, 3)} can use {providersText(copies)}.
        </p>
      );
    if (user?.login) return <Instructions lease={lease} copies={own} user={user} login={user.login} />;
    return (
      <Notice tone="warn" title="You have no account on the machines yet">
        <p>
          Ask an administrator to set your login. Until then this lease cannot let you in to{' '}
          {providersText(own)}.
        </p>
      </Notice>
    );
  };
}

function Ssh({ lease, copies, user, login }: LoginProps): VNode {
  const commands = sshCommands(copies, login);
  return (
    <>
      {user?.sshKeys.length === 0 && (
        <Notice tone="warn" title="You have no SSH key yet">
          <p>
            <a href={href(['account'])}>Add your public key</a>, which is how these hosts will know you.
          </p>
        </Notice>
      )}
      <p>Log in with your SSH key while the lease is active.</p>
      <p class="muted small">
        For a notebook, <code>leasehold ssh {lease.id.slice(0, 8)} --forward 8888</code> also forwards its
        port.
      </p>
      {commands.slice(0, MAX_HOSTS).map(({ ssh, gpus }) => (
        <div key={ssh} class="stack tight">
          <Copyable label={ssh} text={ssh} />
          {gpus && <p class="muted small">The host is shared, so keep to your own GPUs there:</p>}
          {gpus && <Copyable label={gpus} text={gpus} />}
        </div>
      ))}
      {commands.length > MAX_HOSTS && (
        <p class="muted small">The other hosts, listed under Capacity, work the same way.</p>
      )}
    </>
  );
}

function Slurm({ lease, login }: LoginProps): VNode {
  return (
    <>
      <p>
        Submit to the lease's Slurm reservation. You can do so before it starts.
        {lease.end && ' Keep the deadline: a job that could outlast the lease may never start.'}
      </p>
      <Copyable label="the sbatch command" text={sbatchCommand(lease, login)} />
      <p class="muted small">
        Where the site reserves by account, the name ends in <code>{lease.project.toLowerCase()}</code>{' '}
        instead.
      </p>
    </>
  );
}

function Kubernetes({ lease: { project }, copies }: InstructionsProps): VNode {
  const kinds = [...new Set(copies.map(({ isSlice }) => isSlice))];
  return (
    <>
      <p>
        Run pods in a namespace labelled <code>{`${PROJECT_KEY}=${labelValueOf(project)}`}</code>, with this
        in their spec. They are deleted when the lease ends.
      </p>
      {kinds.map((isSlice) => (
        <Copyable
          key={isSlice}
          label={`the spec for ${isSlice ? 'slices' : 'whole nodes'}`}
          text={podSpec(project, isSlice)}
        />
      ))}
    </>
  );
}

function OpenStack({ lease, copies }: InstructionsProps): VNode {
  return (
    <>
      <p>
        Boot servers in your OpenStack project. They are shelved when the lease ends, unless the site deletes
        them.
      </p>
      {serverCommands(lease, new Set(copies.map(({ provider }) => provider))).map((command) => (
        <Copyable key={command} label="the command that boots a server" text={command} />
      ))}
    </>
  );
}

function Other({ copies }: InstructionsProps): VNode {
  return (
    <p>
      The site's own driver hands over {providersText(copies)}. An administrator can tell you how to get in.
    </p>
  );
}

function Unenforced({ copies }: InstructionsProps): VNode {
  return (
    <p>
      Nothing enforces this lease on {providersText(copies)}: it is a booking, and neither lets you in nor
      keeps others out. Use it as you usually do, and leave by the end.
    </p>
  );
}

const INSTRUCTIONS: Record<AccessMethod, ComponentType<InstructionsProps>> = {
  ssh: requiringLogin(Ssh),
  slurm: requiringLogin(Slurm),
  kubernetes: Kubernetes,
  openstack: OpenStack,
  other: Other,
  unenforced: Unenforced,
};

/** Shows instructions for each access method among the lease's providers. */
export function Connect({ lease }: { lease: Lease }): VNode | null {
  const { me } = useSession();
  const copies = usableCopies(lease).sort((a, b) => Number(b.user === me.user) - Number(a.user === me.user));
  const names = providersOf(copies);
  const load = useLoad(
    (signal) =>
      Promise.all([
        fetchProviders(names, signal),
        me.user === null ? null : client.users.get(me.user, { signal }),
      ]),
    [names.join()],
    ['provider.*'],
  );
  if (copies.length === 0) return null;
  return (
    <Section title="How to connect">
      <Loaded load={load}>
        {([providers, user]) => {
          const methods = new Map(
            Array.from(providers, ([name, provider]) => [name, accessMethodOf(provider)]),
          );
          // A large lease has more providers than were fetched. The rest are assumed to be like the first.
          const methodOf = (name: string): AccessMethod | undefined =>
            methods.get(name) ?? methods.get(names[0] ?? '');
          return Array.from(
            groupBy(copies, ({ provider }) => methodOf(provider)),
            ([method, reached]) => {
              const Instructions = method && INSTRUCTIONS[method];
              return Instructions && <Instructions key={method} lease={lease} copies={reached} user={user} />;
            },
          );
        }}
      </Loaded>
    </Section>
  );
}
