import { Option } from 'commander';
import type { Role, UserPatchRequest } from '../../client/index.ts';
import { ROLES } from '../../model/people.ts';
import { ParseError } from '../../model/refusal.ts';
import { each, flag, oneOf, pair } from '../../terminal/flags.ts';
import type { ConfirmFlags } from '../confirm.ts';

export interface UserFlags {
  readonly project?: readonly [project: string, role: Role][];
  readonly admin?: boolean;
  readonly email?: string;
  readonly login?: string;
  readonly sshKey?: readonly string[];
}

export interface EditFlags extends UserFlags, ConfirmFlags {
  readonly removeProject?: readonly string[];
  readonly removeSshKey?: readonly string[];
  readonly identity?: UserPatchRequest['identity'] | '';
  readonly disable?: boolean;
  readonly enable?: boolean;
}

function membership(text: string): [project: string, role: Role] {
  const [project, role] = text.includes('=') ? pair(text, 'vision=lead') : [text, 'member'];
  return [project, oneOf(ROLES)(role)];
}

export function membershipFlag(): Option {
  return flag(
    '-p, --project <name[=role]>',
    'a project, as reader, member (the default) or lead (repeatable)',
    each(membership),
  );
}

/** An issuer's URL has no fragment, so the first # ends it. */
export function identityOf(text: string): EditFlags['identity'] {
  const [, issuer, subject] = /^([^#]+)#(.+)$/.exec(text) ?? [];
  if (issuer && subject) return { issuer, subject };
  if (text === '') return text;
  throw new ParseError('write it as ISSUER#SUBJECT, as "leasehold users show" does');
}

export function userFlags(): Option[] {
  return [
    membershipFlag(),
    new Option('--admin', 'make them an administrator'),
    flag('--email <address>', 'their email address'),
    flag('--login <account>', 'their account on the machines'),
    flag('--ssh-key <key>', 'add a public key, or a file of them (repeatable)', each(String)),
  ];
}
