// Puts the API's refusals into the page's own words, from their codes and fields.
import type { Problem } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import type { Cause, ErrorCode, NotRunReason } from '../../model/refusal.ts';
import { isByteClass } from '../../model/values/amounts.ts';
import { amountText, classTitle } from './amounts.ts';
import { selectorText } from './selector.ts';
import { capitalised, countText, numberText } from './text.ts';
import { durationText } from './time.ts';

/** A mistake in one field of a form. `path` is the field's name in the API, such as `budget.per`. */
export class Mistake extends Error {
  readonly path: string;

  constructor(path: string, message: string) {
    super(message);
    this.path = path;
  }
}

/** Reads a field's value, and reports any error as a mistake in that field. */
export function atField<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new Mistake(path, (error as Error).message);
  }
}

const ROLE_TEXTS = {
  admin: 'Only an administrator may do this.',
  lead: 'Only a lead of the project, or an administrator, may do this.',
  member: 'Only a member of the project may do this. Ask an administrator to make you one.',
  holder: 'Only its holder, or a lead of its project, may change it.',
};

const NO_LINK_TEXTS = {
  'not-led': 'Nobody in the projects that you lead has that name. Check the spelling.',
  identity: 'They sign in through your organisation, and need no link.',
  'more-rights': 'They are more than a member of your projects, so an administrator must make their link.',
  login: 'They have an account on the machines, so an administrator must make their link.',
};

/** The sentence for each bound that a user of the page can reach. It gets the bound's value as text. */
const BOUND_TEXTS: Readonly<Record<string, (most: string) => string>> = {
  tokensPerUser: (most) => `You may have ${most} tokens, expired ones included. Revoke one first.`,
  feedsPerCaller: (most) => `You may have ${most} calendar feeds. Revoke one first.`,
  invitesPerCaller: (most) => `You may have ${most} open invites. Revoke one first.`,
  inviteExpiry: () => `An invite may last ${durationText(BOUNDS.inviteExpirySeconds)} at most.`,
  liveObjectsPerProject: (most) =>
    `A project may have ${most} unfinished leases and jobs. Release some first.`,
  liveLeases: () => 'The site has no room for more bookings. Release some, or ask an administrator.',
  copies: (most) => `One booking may have ${most} hosts or slices. Ask for fewer.`,
  seriesCopies: (most) =>
    `A series may have ${most} hosts or slices over all its dates. Repeat it fewer times.`,
  labels: (most) => `It may have ${most} labels. Remove some.`,
  providers: (most) => `A site may have ${most} hosts and pools. Delete some first.`,
  classesPerProvider: (most) => `A host may have ${most} kinds of resource. Remove some.`,
  itemsPerClass: (most) => `Give a whole number of GPUs, up to ${most}.`,
  calendarSlots: () => 'There is too much to draw in this period. Show a shorter one.',
  calendarGroups: (most) => `That label makes more than ${most} groups. Choose another, or add a filter.`,
};

const NOT_RUN_TEXTS: Record<NotRunReason, string> = {
  busy: 'The server is too busy, so this was not done. Try again in a moment.',
  'disk-full': 'The server’s disk is full, so this was not done. Ask an administrator to free some space.',
  clock: 'The server’s clock has jumped, so this was not done. Ask an administrator to put it right.',
  restarting: 'The server is starting or stopping, so this was not done. Try again in a moment.',
};

function causeText(cause: Cause): string | undefined {
  switch (cause.kind) {
    case 'not-run':
      return NOT_RUN_TEXTS[cause.why];
    case 'missing':
      return `There is no such ${cause.noun}. It may have been removed.`;
    case 'needs-role':
      return ROLE_TEXTS[cause.role];
    case 'in-the-past':
      return 'That time has passed. Choose a later one.';
    case 'before-start':
      return 'Choose a time after the start.';
    case 'beyond-horizon':
      return `Choose a time within ${durationText(BOUNDS.horizonSeconds)} from now.`;
    case 'started':
      return 'It has started meanwhile, so only its end can change.';
    case 'over':
      return `It ${cause.status === 'ending' ? 'is ending' : cause.status === 'cancelled' ? 'was cancelled' : `has ${cause.status}`}, so it cannot change. Book a new one.`;
    case 'inactive-user':
      return `Nobody called “${cause.user}” can sign in here. Check the spelling, or ask an administrator.`;
    case 'in-use': {
      const held = [
        cause.leases > 0 && countText(cause.leases, 'lease'),
        cause.jobs > 0 && countText(cause.jobs, 'job'),
      ];
      return `${cause.name} still has ${held.filter(Boolean).join(' and ')}. Delete it once nothing is left.`;
    }
    case 'owns-providers':
      return `${cause.name} owns ${countText(cause.count, 'host or pool', 'hosts or pools')}. Change the owner in the inventory first.`;
    case 'not-matching':
      return `${cause.provider} is not what this lease asks for (${selectorText(cause.where)}).`;
    case 'not-there':
      return `It is no longer on ${cause.provider}. Look where it is now, then try again.`;
    case 'no-match':
      return 'No host matches. Check the names and the filters.';
    case 'named-items':
      return `It has ${amountText(cause.class, cause.count)} by name. Change the named items instead.`;
    case 'unknown-item':
      return `It has no item called “${cause.item}”.`;
    case 'repeated':
      return `“${cause.item}” is there twice. Remove one.`;
    case 'cells-too-large':
      return `${classTitle(cause.class)}: the cells hold more than the host has.`;
    case 'bad-key':
      return `This key ${cause.fault === 'damaged' ? 'is cut short or damaged' : 'is not of the type that it begins with'}. Copy the whole .pub file again.`;
    case 'bound':
      return BOUND_TEXTS[cause.bound]?.(numberText(cause.most));
    case 'name-taken':
      return 'That name is taken. Choose another, or ask an administrator to add that person to the project.';
    case 'no-sign-in-link':
      return NO_LINK_TEXTS[cause.why];
    case 'unknown-token':
      return 'This token is unknown or was revoked. Check that you copied all of it, or ask a lead or an administrator for a link.';
    case 'expired-token':
      return 'This token has expired. Ask a lead or an administrator for a link.';
    case 'spent-link':
      return 'This link was used, was revoked or has expired. Check that you copied all of it, or get a new one.';
    case 'disabled':
      return 'This account is disabled. An administrator must enable it first.';
    default:
      return undefined;
  }
}

function lengthForm(mostSeconds: number): string {
  return `Give a length of time above zero, and at most ${durationText(mostSeconds)}.`;
}

function amountForm(className = ''): string {
  if (!/^\p{L}[\p{L}\p{N}_./:-]*$/u.test(className) || className === 'name')
    return `“${className}” cannot name a resource. Use one word that starts with a letter.`;
  const form = isByteClass(className)
    ? 'with a unit, such as 512 GiB'
    : 'such as 8 or 0.5, with at most three decimals';
  return `${classTitle(className)}: give an amount of 0 or more, ${form}.`;
}

/** What each field must look like, by its path. The pattern's group is passed to the function. */
const FORMS: readonly (readonly [RegExp, (part?: string) => string])[] = [
  [
    /^(?:name|user|driver)$/,
    () =>
      `Use up to ${BOUNDS.nameLength} letters, digits and _ . @ + -, with no spaces. Start with a letter or a digit.`,
  ],
  [/^login$/, () => 'Use up to 64 plain letters, digits and _ . @ -, such as ada.'],
  [/^(?:email|noticeEmail)$/, () => 'Give an address such as ada@example.org.'],
  [/^sshKeys\./, () => 'Paste each public key on one line. It begins like “ssh-ed25519 AAAA”.'],
  [/^assignTo\./, () => 'A user’s name has letters, digits and _ . @ + -, and no spaces.'],
  [/^budget\.per$/, () => lengthForm(BOUNDS.budgetPerSeconds)],
  [/^(?:maxDuration|duration)$/, () => lengthForm(BOUNDS.horizonSeconds)],
  [/^(?:maxAhead|exemptWithin)$/, () => `Give at most ${durationText(BOUNDS.horizonSeconds)}.`],
  [/^releaseIfIdle$/, () => lengthForm(BOUNDS.releaseIfIdleSeconds)],
  [/^cleaningTime$/, () => `Give at most ${durationText(BOUNDS.cleaningTimeSeconds)}.`],
  [/^(?:resources|concurrent|budget\.hours)\.(.+)$/, amountForm],
  [/^numa\.\d+\.memory$/, () => amountForm('memory')],
  [
    /^labels\.(.+)$/,
    (key) =>
      `“${key}”: a label’s name has letters, digits and _ . / : -, and its value at most ${numberText(BOUNDS.textLength)} characters.`,
  ],
];

function formText(path: string): string | undefined {
  const [pattern, text] = FORMS.find(([each]) => each.test(path)) ?? [];
  return text?.(pattern?.exec(path)?.[1]);
}

/** Returns the fields that a refusal blames. A cause that the page does not know keeps the server's message. */
export function mistakesIn({ errors = [], cause: given }: Problem): Mistake[] {
  const cause = given as Cause | undefined;
  return errors.map((error) => {
    // A form shows one limit or one reservation, so its place in the list does not matter.
    const path = error.path.replace(/^(?:limits|reservations)\.\d+\./, '');
    const text = cause?.kind === 'malformed' ? formText(path) : cause && causeText(cause);
    return new Mistake(
      cause?.kind === 'inactive-user' ? `${path}.${cause.user}` : path,
      text ?? capitalised(error.message),
    );
  });
}

const CODE_TEXTS: Partial<Record<ErrorCode, string>> = {
  'version-mismatch': 'It was changed meanwhile, so nothing was done. Look at it again, then try again.',
  'too-large': 'That is too large to send at once. Split it into parts.',
  'rate-limited': 'You have sent too many requests. Wait a moment, then try again.',
  unavailable: 'The server cannot do that just now. Try again in a moment.',
  internal: 'The server ran into a fault of its own. Try again, and tell an administrator if it stays.',
};

/** Returns the page's words for a refusal that blames no field, or undefined if it has none. */
export function problemText({ code, cause }: Problem): string | undefined {
  return (cause && causeText(cause as Cause)) ?? CODE_TEXTS[code];
}
