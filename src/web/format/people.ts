import type { Me } from '../../client/index.ts';
import { listed } from './words.ts';

/** A person's name, or a token's. */
export function nameOf({ user, actor }: Me): string {
  return user ?? actor.replace(/^token:/, '');
}

/** `an administrator and a lead of vision`. Empty for someone with no role. */
export function standingText({ admin, projects }: Pick<Me, 'admin' | 'projects'>): string {
  const roles = Object.entries(projects).map(([project, role]) => `a ${role} of ${project}`);
  return listed(admin ? ['an administrator', ...roles] : roles);
}
