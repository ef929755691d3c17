import { ROLES, type Roles } from '../../model/people.ts';
import { ParseError } from '../../model/refusal.ts';
import { accountName } from '../../model/wire/names.ts';

interface GroupRule extends Roles {
  readonly group: string;
}

export interface OidcSettings {
  readonly issuer: string;
  readonly clientId: string;
  /** A public client has no secret. */
  readonly clientSecret: string | undefined;
  /** What a bearer token's `aud` must name. */
  readonly audience: string;
  readonly scopes: string;
  readonly groupsClaim: string;
  readonly groupRules: readonly GroupRule[];
}

function parseGroupRule(rule: string): GroupRule {
  // A group from LDAP has "=" and "," in its name.
  const [, group, grant = ''] = /^(.*\S)\s*=\s*([^=]+)$/.exec(rule) ?? [];
  if (group !== undefined && grant === 'admin') return { group, admin: true, projects: {} };
  const [, project = '', named] = /^([^:]+):([^:]+)$/.exec(grant) ?? [];
  const role = ROLES.find((each) => each === named);
  const refuse = (remedy: string): ParseError => new ParseError(`${JSON.stringify(rule)}: ${remedy}`);
  if (group === undefined || role === undefined)
    throw refuse(`write GROUP=admin or GROUP=PROJECT:ROLE, where the role is one of ${ROLES.join(', ')}`);
  if (/(?:=admin|:(?:reader|member|lead))[\s,]/.test(group)) throw refuse('separate rules with semicolons');
  const issue = accountName.safeParse(project).error?.issues[0];
  if (issue) throw refuse(issue.message);
  return { group, admin: false, projects: { [project]: role } };
}

/** Reads rules such as `ops=admin; cv-lab=vision:member`, separated by semicolons or lines. */
export function parseGroupRules(text: string): GroupRule[] {
  return text
    .split(/[;\r\n]/)
    .map((rule) => rule.trim())
    .filter(Boolean)
    .map(parseGroupRule);
}
