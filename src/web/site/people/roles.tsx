// Shows and edits a user's roles in projects.
import type { VNode } from 'preact';
import type { Role, User } from '../../../client/index.ts';
import { ADMIN_PROJECT, joinRoles, type Roles as UserRoles } from '../../../model/people.ts';
import { sortedBy } from '../../../model/values/lists.ts';
import { Badge, Tags } from '../../components/indicators.tsx';
import { capitalised } from '../../format/text.ts';
import { useSession } from '../../state/session.ts';
import { PairsField } from '../components/fields.tsx';
import type { Pair } from '../components/form-values.ts';

const ROLES = (['member', 'reader', 'lead'] satisfies Role[]).map((value) => ({
  value,
  label: capitalised(value),
}));

/** Returns a user's roles, including those from their groups at an identity provider. */
export function effectiveRoles(user: User): UserRoles {
  return joinRoles(user.identity ? [user, user.identity] : [user]);
}

/** Returns the projects in which the user may grant roles, with the administrators' project last. */
export function useLedProjects(): readonly string[] {
  const { me, projects } = useSession();
  const led = projects.filter((name) => me.admin || me.projects[name] === 'lead');
  return sortedBy(led, (name) => [Number(name === ADMIN_PROJECT)]);
}

export function RolesField(props: {
  value: readonly Pair[];
  onChange: (pairs: readonly Pair[]) => void;
}): VNode {
  const names = useLedProjects().map((name) => ({ value: name, label: name }));
  return (
    <PairsField
      label="Roles"
      noun="role"
      titles={['Project', 'Role']}
      names={names}
      values={ROLES}
      hint="A reader looks and a member books. A lead also changes others’ leases, and invites."
      {...props}
      path="projects"
    />
  );
}

export function Roles(props: { admin: boolean; projects: Readonly<Record<string, Role>> }): VNode {
  const { admin, projects } = props;
  return (
    <div class="row">
      {admin && <Badge tone="info">Administrator</Badge>}
      <Tags values={projects} most={4} />
      {!admin && Object.keys(projects).length === 0 && <span class="muted">No project</span>}
    </div>
  );
}
