/**
 * The options of a lease: the settings that its holder gives when booking and may change later.
 *
 * One row of `LEASE_OPTIONS` gives the stored field, its default, and the field in the requests and replies of
 * leases and series. docs/development.md says how to add one.
 */
import { z } from 'zod';
import { BOUNDS } from './bounds.ts';
import { isoDuration } from './time/durations.ts';
import { type Fields, isSame } from './values/patch.ts';
import * as field from './wire/fields.ts';

interface LeaseOption<Name extends string, Request extends z.ZodType, Reply extends z.ZodType> {
  /** The option's name in the API. The row's key is its name in a stored lease. */
  readonly apiName: Name;
  /** Reads the value in a request, and gives the value to store. */
  readonly request: Request;
  readonly reply: Reply;
  /** Turns the stored value into the value in a reply. */
  readonly toReply: (value: z.output<Request>) => z.output<Reply>;
  /** What a new lease stores if the request leaves the option out. */
  readonly default: z.output<Request>;
  /** True if the option decides where the lease may be placed, so that changing it must pass admission again. */
  readonly affectsPlacement: boolean;
}

/** Only infers the types of a row, so that its parts are checked against each other. */
function option<Name extends string, Request extends z.ZodType, Reply extends z.ZodType>(
  row: LeaseOption<Name, Request, Reply>,
): LeaseOption<Name, Request, Reply> {
  return row;
}

const LEASE_OPTIONS = {
  warnBeforeSeconds: option({
    apiName: 'warnBefore',
    request: field
      .duration(0, BOUNDS.horizonSeconds, 'horizon')
      .describe('How long before the end `lease.expiring` is sent. Default `1h`.'),
    reply: field.durationReply,
    toReply: isoDuration,
    default: 3600,
    affectsPlacement: false,
  }),
  lendIdle: option({
    apiName: 'lendIdle',
    request: z.boolean().describe('While it is active, lend what its own jobs do not use.'),
    reply: z.boolean(),
    toReply: (isOn) => isOn,
    default: false,
    affectsPlacement: false,
  }),
  releaseIfIdleSeconds: option({
    apiName: 'releaseIfIdle',
    request: field
      .duration(1, BOUNDS.releaseIfIdleSeconds, 'releaseIfIdle')
      .nullable()
      .describe('Warn, and then end it, once none of its jobs has run for this long. Null is never.'),
    reply: field.durationReply.nullable(),
    toReply: field.durationOrNull,
    default: null,
    affectsPlacement: false,
  }),
  moveUpSeconds: option({
    apiName: 'moveUp',
    request: field
      .duration(0, BOUNDS.horizonSeconds, 'horizon')
      .nullable()
      .describe(
        'While it is pending, take any earlier start that is at least this far from now. Null is never.',
      ),
    reply: field.durationReply.nullable(),
    toReply: field.durationOrNull,
    default: null,
    affectsPlacement: false,
  }),
};

// Everything below is derived from the table, and needs no change for a new option.

type Table = typeof LEASE_OPTIONS;
type Key = keyof Table;

/** The options as a lease stores them. */
export type LeaseOptions = { readonly [K in Key]: Table[K]['default'] };
export type LeaseOptionApiName = Table[Key]['apiName'];

type RequestFields = { [K in Key as Table[K]['apiName']]: z.ZodOptional<Table[K]['request']> };
type ReplyFields = { [K in Key as Table[K]['apiName']]: Table[K]['reply'] };
type ParsedBody = { readonly [K in Key as Table[K]['apiName']]?: LeaseOptions[K] | undefined };
type OptionsReply = { [K in Key as Table[K]['apiName']]: z.output<Table[K]['reply']> };

type AnyOption = LeaseOption<LeaseOptionApiName, z.ZodType, z.ZodType>;

const ROWS = Object.entries(LEASE_OPTIONS) as [Key, AnyOption][];

/** Builds an object with one entry for each option. The compiler cannot follow such a loop, so the caller names the type. */
function fromRows<Result>(entryOf: (key: Key, row: AnyOption) => [name: string, value: unknown]): Result {
  const result: Record<string, unknown> = {};
  for (const [key, row] of ROWS) {
    const [name, value] = entryOf(key, row);
    result[name] = value;
  }
  return result as Result;
}

export const DEFAULT_LEASE_OPTIONS = fromRows<LeaseOptions>((key, row) => [key, row.default]);

/** The options in the schema of a request. Each may be left out. */
export const leaseOptionFields = fromRows<RequestFields>((_, row) => [row.apiName, row.request.optional()]);

export const leaseOptionReplyFields = fromRows<ReplyFields>((_, row) => [row.apiName, row.reply]);

/** Returns the options in a parsed request under their stored names. */
export function leaseOptionsIn(body: ParsedBody): Fields<LeaseOptions> {
  return fromRows((key, { apiName }) => [key, body[apiName]]);
}

/** Returns every option: the value in `given`, or else the value in `base`. Null counts as a value. */
export function mergeLeaseOptions(base: LeaseOptions, given: Fields<LeaseOptions>): LeaseOptions {
  return fromRows((key) => [key, given[key] === undefined ? base[key] : given[key]]);
}

export function leaseOptionsReply(lease: LeaseOptions): OptionsReply {
  return fromRows((key, { apiName, toReply }) => [apiName, toReply(lease[key])]);
}

/** Whether two versions of a lease agree in every option that affects placement. */
export function haveSamePlacementOptions(a: LeaseOptions, b: LeaseOptions): boolean {
  return ROWS.every(([key, { affectsPlacement }]) => !affectsPlacement || isSame(a[key], b[key]));
}
