import type { Role } from '../../model/people.ts';
import { Refusal } from '../../model/refusal.ts';
import type { Outsider } from '../../scheduler/commands/people/outsiders.ts';
import { projectOf } from './projects.ts';
import type { KeystoneSettings } from './settings.ts';
import type { KeystoneToken } from './validate.ts';

/** Blazar lets a member change every lease of the project, which here is what a lead does. */
function roleOf(names: readonly string[]): Role {
  if (names.some((name) => ['admin', 'manager', 'member', '_member_'].includes(name))) return 'lead';
  if (names.includes('reader')) return 'reader';
  throw new Refusal(
    'forbidden',
    'This Keystone token has neither the role member nor reader; ask for one in its project',
  );
}

/** Who holds a token that Keystone has validated. */
export function outsiderOf(settings: KeystoneSettings, token: KeystoneToken): Outsider {
  const { user, project: scope } = token;
  if (!scope)
    throw new Refusal(
      'forbidden',
      'This Keystone token is not scoped to a project; set OS_PROJECT_NAME and get a new one',
    );
  const project = projectOf(settings.projects, scope.id);
  if (project === undefined) {
    throw new Refusal(
      'forbidden',
      `The Keystone project ${JSON.stringify(scope.id)} has no project here; ask an administrator to add it to LEASEHOLD_KEYSTONE_PROJECTS`,
    );
  }
  const roles = token.roles.map(({ name }) => name.toLowerCase());
  return {
    // Not its address, which may change while its users stay.
    issuer: 'keystone',
    subject: user.id,
    name: user.domain.id === 'default' ? user.name : `${user.name}@${user.domain.name}`,
    email: null,
    projects: { [project]: roleOf(roles) },
    admin: scope.id === settings.adminProjectId && roles.includes('admin'),
    issuedAt: token.issued_at,
    trustedUntil: token.expires_at,
  };
}
