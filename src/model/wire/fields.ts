import { z } from 'zod';
import { BOUNDS } from '../bounds.ts';
import { ParseError } from '../refusal.ts';
import { formatDuration, isoDuration, parseDuration } from '../time/durations.ts';
import { checkTimeZone, formatInstant, type Moment, parseMoment } from '../time/instants.ts';
import { parseAmount } from '../values/amounts.ts';
import { type LabelValue, parseSelector } from '../values/selectors.ts';
import { listOf, mapOf } from './collections.ts';
import { className, itemName, labelKey } from './names.ts';

/**
 * The schemas in this file are for fields that many requests and replies share. `Context` is where zod
 * collects their issues.
 */
export type Context = z.core.$RefinementCtx;

/** Runs a parser of the model, and reports what it cannot read as an issue at `path`. */
export function attempt<T>(context: Context, path: PropertyKey[], parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    context.issues.push({ code: 'custom', message: error.message, path, input: undefined });
    return z.NEVER;
  }
}

/** The schema of text that must pass a parser, and is kept as it was written. */
function checkedText(check: (text: string) => unknown): z.ZodString {
  return z.string().superRefine((text, context) => {
    attempt(context, [], () => check(text));
  });
}

export const text = z
  .string()
  .max(BOUNDS.textLength, `it may have at most ${BOUNDS.textLength} characters (textLength)`);

export const reason = text
  .min(1, 'it is empty; say why, or leave it out')
  .optional()
  .describe('Why. It is kept with the change, and its event carries it.');

/** The query that every `DELETE` takes. */
export const reasonQuery = z.strictObject({ reason });

export const selector = checkedText(parseSelector).meta({
  description: 'A label selector.',
  examples: ['model=A100,rack in (r1,r2),vram>=40'],
});

export const timeZone = checkedText(checkTimeZone).meta({
  description: 'The IANA zone of any time in this request that has no offset.',
  examples: ['Europe/Paris'],
});

/** A time stays text until `momentAt` reads it, because that needs the request's `timeZone`. */
export const instant = z.string().meta({
  description: 'RFC 3339, `now`, or a local time in `timeZone`.',
  examples: ['2027-03-01T09:00:00+01:00'],
});

export function momentAt(context: Context, field: string, value: string, zone: string | undefined): Moment {
  return attempt(context, [field], () => parseMoment(value, zone));
}

export function optionalMomentAt(
  context: Context,
  field: string,
  value: string | undefined,
  zone: string | undefined,
): Moment | undefined {
  return value === undefined ? undefined : momentAt(context, field, value, zone);
}

/**
 * The schema of a duration, which is read as seconds. `bound` is the name under which `GET /bounds` gives
 * `mostSeconds`.
 */
export function duration(leastSeconds: 0 | 1, mostSeconds = Infinity, bound = ''): z.ZodType<number, string> {
  const read = (value: string): number => {
    const seconds = parseDuration(value);
    if (seconds < leastSeconds) throw new ParseError('it must be at least one second');
    if (seconds <= mostSeconds) return seconds;
    throw new ParseError(`it may be at most ${formatDuration(mostSeconds)} (${bound}); ask for less`);
  };
  return z
    .string('write a duration as text with a unit, such as "90m" or "PT90M"')
    .meta({ examples: ['90m'] })
    .transform((value, context) => attempt(context, [], () => read(value)));
}

export const amount = z.union(
  [z.number(), z.string()],
  'write an amount as a number, or as text such as "64Gi"',
);

function amountsOf<T extends null>(
  amounts: Record<string, number | string | T>,
  context: Context,
): Record<string, number | T> {
  return Object.fromEntries(
    Object.entries(amounts).map(([name, value]) => [
      name,
      value === null ? value : attempt(context, [name], () => parseAmount(name, value)),
    ]),
  );
}

export function amountsBy(
  key: z.ZodString,
): z.ZodType<Record<string, number>, Readonly<Record<string, number | string>>> {
  return mapOf(key, amount, 'classesPerProvider')
    .meta({ description: 'Amounts by class.', examples: [{ cpu: 8, memory: '32Gi' }] })
    .transform(amountsOf<never>);
}

export const resources = amountsBy(className);

export const resourcesPatch = mapOf(className, amount.nullable(), 'classesPerProvider', 2)
  .meta({ description: 'Amounts by class. Null removes a class.' })
  .transform(amountsOf<null>);

const labelValue: z.ZodType<LabelValue, LabelValue> = z.union(
  [text, z.number(), z.boolean()],
  'a label is text, a number, true or false',
);

export const labels = mapOf(labelKey, labelValue, 'labels');

export const labelsPatch = mapOf(labelKey, labelValue.nullable(), 'labels', 2).meta({
  description: 'Merged into the labels. Null removes one.',
});

export const instantReply = z.string().meta({ format: 'date-time' });
export const durationReply = z.string().meta({ format: 'duration' });
export const amountsReply = z.record(z.string(), z.number());
export const labelsReply = z.record(z.string(), labelValue);

/** Writes a time for a reply. A time that is unknown or never comes is null. */
export function instantOrNull(seconds: number | null | undefined): string | null {
  return typeof seconds === 'number' && Number.isFinite(seconds) ? formatInstant(seconds) : null;
}

export function durationOrNull(seconds: number | null): string | null {
  return seconds === null ? null : isoDuration(seconds);
}

export const itemNames = listOf(itemName, 'itemsPerClass');

/** The schema of item names, by class. */
export const items = mapOf(className, itemNames, 'classesPerProvider');

export const itemsPatch = mapOf(className, itemNames.nullable(), 'classesPerProvider', 2);

export const itemsReply = z.record(z.string(), z.array(z.string()).readonly());

const numaCell = z.strictObject({
  cpus: listOf(z.int32().min(0), 'cpusPerCell'),
  memory: amount.transform((value, context) => attempt(context, [], () => parseAmount('memory', value))),
});

export const numaCells = listOf(numaCell, 'numaCells').meta({
  description: "A host's NUMA cells.",
  examples: [[{ cpus: [0, 1, 2, 3], memory: '64Gi' }]],
});

export const numaCellsReply = z
  .array(z.object({ cpus: z.array(z.int()).readonly(), memory: z.number() }))
  .readonly();

export const numaPinsReply = z
  .array(z.object({ cell: z.int(), cpus: z.array(z.int()).readonly(), memory: z.number() }))
  .readonly();
