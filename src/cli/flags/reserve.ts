import type { Option } from 'commander';
import type { ReservationRequest } from '../../client/index.ts';
import { ParseError } from '../../model/refusal.ts';
import { quote } from '../../model/values/quoting.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { atLeast, each, flag, isEmpty, resource, selector } from '../../terminal/flags.ts';
import {
  demandFlags,
  placementFlags,
  type ReservationFlags,
  reservationFrom,
  shareFlags,
} from './reservation.ts';

const LONGEST_SPEC = 16_384;
const HEAD = /^(?:(?<count>\d+)\s*(?:[x×]\s+|[x×]$|\s|$))?\s*(?<what>.*)$/is;
/** Matches one word. Spaces inside quotes or parentheses do not end it. */
const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\([^()]*\)|\S)+/g;
/**
 * After a word that ends like this, the next word continues a selector or a list, even if it spells a flag's
 * name.
 */
const UNFINISHED = /[,=<>!]$/;

export const RESERVE_NOTES = `In --reserve, the amounts may be followed by where, exact, proportional and any
placement flag, without its dashes: "4 hosts where gpu>=8 apart rack standby".`;

export interface ReserveFlags extends ReservationFlags {
  readonly reserve?: readonly ReservationRequest[];
}

interface Clause {
  readonly option: Option;
  readonly words: string[];
}

export function reserveFlags(): Option[] {
  const reserve = flag(
    '-r, --reserve <spec>',
    'add a reservation, such as "2 hosts where model=H100" or "4 x cpu=8,memory=32Gi" (repeatable)',
    each(parseReservation),
  );
  return [...demandFlags(), reserve, ...placementFlags()];
}

/**
 * Returns the reservations that the flags ask for. The plain flags describe the first, and each --reserve
 * adds another. With neither, the request is for one host.
 */
export function reservationsFrom(flags: ReserveFlags): readonly ReservationRequest[] {
  const first = reservationFrom(flags);
  if (!flags.reserve) return [first];
  if (isEmpty(first)) return flags.reserve;
  if (first.count ?? first.resources ?? first.where ?? first.items) return [first, ...flags.reserve];
  throw usageFailure(
    'Placement flags do not reach a --reserve. Write them inside it, such as -r "2 hosts apart rack standby".',
  );
}

/** Splits the text of a --reserve before each word that names a flag. */
function clausesOf(text: string): { head: string; clauses: Clause[] } {
  const options = [flag('--where <selector>', '', selector), ...shareFlags(), ...placementFlags()];
  const [head, clauses]: [string[], Clause[]] = [[], []];
  for (const word of text.match(WORD) ?? []) {
    const last = clauses.at(-1);
    const words = last?.words ?? head;
    const wantsMore = words.length === 0 ? last?.option.required : UNFINISHED.test(words.at(-1) ?? '');
    const option = wantsMore ? undefined : options.find((each) => each.name() === word.toLowerCase());
    if (option) clauses.push({ option, words: [] });
    else words.push(word);
  }
  return { head: head.join(' '), clauses };
}

/** Reads each clause with the parser of the flag of the same name. */
function flagsIn(clauses: readonly Clause[]): ReservationFlags {
  const values: Record<string, unknown> = {};
  for (const { option, words } of clauses) {
    const [name, key] = [option.name(), option.attributeName()];
    if (option.required && words.length === 0) throw new ParseError(`"${name}" needs a value after it`);
    if (!option.required && words.length > 0)
      throw new ParseError(`"${name}" takes no value, and ${quote(words[0])} follows it`);
    values[key] = option.parseArg ? option.parseArg(words.join(' '), values[key]) : true;
  }
  if (values.exact && values.proportional)
    throw new ParseError('it is both exact and proportional; keep one');
  return values;
}

/** Reads `[COUNT [x]] hosts|CLASS=AMOUNT,… [CLAUSE]…`. */
export function parseReservation(text: string): ReservationRequest {
  if (text.length > LONGEST_SPEC)
    throw new ParseError(`a reservation has at most ${LONGEST_SPEC} characters; split it`);
  const { head, clauses } = clausesOf(text);
  const { count, what = '' } = HEAD.exec(head)?.groups ?? {};
  const flags = flagsIn(clauses);
  const hasNoAmounts = flags.items ? what === '' : /^hosts?$/i.test(what);
  if (!hasNoAmounts && !/^[^\s=,]+\s*=/.test(what)) {
    throw new ParseError(
      `${quote(text)} is not a reservation; write it like "2 hosts where model=H100 apart rack", "4 x cpu=8,memory=32Gi" or "items ip=203.0.113.7"`,
    );
  }
  return reservationFrom({
    ...flags,
    count: count === undefined ? undefined : atLeast(1)(count),
    resource: hasNoAmounts ? [] : what.split(/,\s*|(?<!\s)\s+(?:,\s*|(?=[^\s=,]+=))/).map(resource),
  });
}
