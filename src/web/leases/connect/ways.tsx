import type { ComponentType, VNode } from 'preact';
import type { Lease, User } from '../../../client/index.ts';
import { labelValueOf, PROJECT_KEY } from '../../../model/values/kubernetes-names.ts';
import { listed } from '../../format/words.ts';
import { placesText } from '../../holdings/holding.ts';
import { Copyable } from '../../parts/copy.tsx';
import { Notice } from '../../parts/notice.tsx';
import { href } from '../../state/router.ts';
import { podSpec, type Seat, sbatchCommand, sshCommands, type Way } from './commands.ts';

const MOST_HOSTS = 4;

interface WayProps {
  readonly lease: Lease;
  /** Those that are reached this way. */
  readonly seats: readonly Seat[];
  /** The reader. Null for a token that is no person's. */
  readonly user: User | null;
}

type LoginProps = WayProps & { readonly login: string };

/** For a way that admits only each copy's own user, to their account on the machines. */
function byLogin(Instructions: ComponentType<LoginProps>): ComponentType<WayProps> {
  return ({ lease, seats, user }) => {
    const own = seats.filter((seat) => seat.user === user?.name);
    const holders = [...new Set(seats.flatMap((seat) => seat.user ?? []))];
    if (holders.length === 0)
      return (
        <p>
          No person holds this lease, so it lets nobody in to {placesText(seats)}. Hand it out to someone.
        </p>
      );
    if (own.length === 0)
      return (
        <p>
          Only {listed(holders, 3)} can use {placesText(seats)}.
        </p>
      );
    if (user?.login) return <Instructions lease={lease} seats={own} user={user} login={user.login} />;
    return (
      <Notice tone="warn" title="You have no account on the machines yet">
        <p>
          Ask an administrator to set your login. Until then this lease cannot let you in to {placesText(own)}
          .
        </p>
      </Notice>
    );
  };
}

function Ssh({ seats, user, login }: LoginProps): VNode {
  const commands = sshCommands(seats, login);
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
      {commands.slice(0, MOST_HOSTS).map(({ ssh, gpus }) => (
        <div key={ssh} class="stack tight">
          <Copyable label={ssh} text={ssh} />
          {gpus && <p class="muted small">The host is shared, so keep to your own GPUs there:</p>}
          {gpus && <Copyable label={gpus} text={gpus} />}
        </div>
      ))}
      {commands.length > MOST_HOSTS && (
        <p class="muted small">The other hosts, listed under Capacity, work the same way.</p>
      )}
    </>
  );
}

function Slurm({ lease, login }: LoginProps): VNode {
  return (
    <>
      <p>Submit to the lease's Slurm reservation. You can do so before it starts.</p>
      <Copyable label="the sbatch command" text={sbatchCommand(lease, login)} />
      <p class="muted small">
        Where the site reserves by account, the name ends in <code>{lease.project.toLowerCase()}</code>{' '}
        instead.
      </p>
    </>
  );
}

function Kubernetes({ lease: { project }, seats }: WayProps): VNode {
  const kinds = [...new Set(seats.map(({ isSlice }) => isSlice))];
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

function Other({ seats }: WayProps): VNode {
  return (
    <p>The site's own driver hands over {placesText(seats)}. An administrator can tell you how to get in.</p>
  );
}

function Unenforced({ seats }: WayProps): VNode {
  return (
    <p>
      Nothing enforces this lease on {placesText(seats)}: it is a booking, and neither lets you in nor keeps
      others out. Use it as you usually do, and leave by the end.
    </p>
  );
}

export const INSTRUCTIONS: Record<Way, ComponentType<WayProps>> = {
  ssh: byLogin(Ssh),
  slurm: byLogin(Slurm),
  kubernetes: Kubernetes,
  other: Other,
  unenforced: Unenforced,
};
