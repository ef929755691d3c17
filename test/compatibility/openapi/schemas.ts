import type { JsonSchema } from '../../../src/api/reference/openapi.ts';

type Schema = JsonSchema | boolean | undefined;
type Named = Readonly<Record<string, JsonSchema>>;

/** A request may accept more than it did, and a reply may promise more. */
type Side = 'request' | 'reply';

const LOWER_BOUNDS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties'];
const UPPER_BOUNDS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties'];
/** Whether a new one of these admits all that the old did cannot be told, so any counts. */
const OPAQUE_RULES = ['pattern', 'format', 'multipleOf', 'uniqueItems', 'not', 'prefixItems'];

function both(a: JsonSchema, b: JsonSchema): JsonSchema {
  const required = [...(a.required ?? []), ...(b.required ?? [])];
  return { ...a, ...b, properties: { ...a.properties, ...b.properties }, required };
}

/** The alternatives that a schema allows, each with at most one type and no reference. */
function formsOf(schema: Schema, named: Named): JsonSchema[] {
  if (typeof schema !== 'object') return schema === false ? [] : [{}];
  const { $ref, anyOf, oneOf, allOf, ...own } = schema;
  const choices = $ref ? [named[$ref.split('/').at(-1)!]] : (anyOf ?? oneOf);
  let forms = [own.type].flat().map((type): JsonSchema => ({ ...own, type }));
  for (const options of [...(choices ? [choices] : []), ...(allOf ?? []).map((part) => [part])]) {
    const others = options.flatMap((option) => formsOf(option, named));
    forms = forms.flatMap((form) =>
      others.map((other) => ({ ...both(other, form), type: form.type ?? other.type })),
    );
  }
  return forms;
}

function covers({ type: wide }: JsonSchema, { type: narrow }: JsonSchema) {
  return wide === undefined || wide === narrow || (wide === 'number' && narrow === 'integer');
}

function valuesOf(form: JsonSchema) {
  return 'const' in form ? [form.const] : form.enum;
}

function narrowedBounds(was: JsonSchema, is: JsonSchema) {
  const [old, now] = [was, is] as Record<string, number>[];
  return [
    ...LOWER_BOUNDS.filter((bound) => now[bound] > (old[bound] ?? -Infinity)),
    ...UPPER_BOUNDS.filter((bound) => now[bound] < (old[bound] ?? Infinity)),
    ...OPAQUE_RULES.filter((rule) => rule in now && JSON.stringify(now[rule]) !== JSON.stringify(old[rule])),
  ].map((rule) => `now has ${rule} ${JSON.stringify(now[rule])}`);
}

function lostValues(was: JsonSchema, is: JsonSchema) {
  const [old, now] = [valuesOf(was), valuesOf(is)];
  if (!now) return [];
  if (!old) return [`now takes only ${now.join(', ')}`];
  return old.filter((value) => !now.includes(value)).map((value) => `no longer takes ${value}`);
}

/**
 * Whether a form is an event of a type that did not exist. Callers are told to expect new types, and promised
 * nothing about their `data`.
 */
function isOfNewType(form: JsonSchema, old: JsonSchema[]) {
  const typesOf = ({ properties }: JsonSchema) => properties?.data && (properties.type as JsonSchema)?.enum;
  const known = old.flatMap((other) => typesOf(other) || []);
  return known.length > 0 && (typesOf(form) || known).every((type) => !known.includes(type));
}

/** Finds what would break a caller between two versions of a schema. */
export class SchemaDiff {
  private readonly side: Side;
  private readonly named: readonly [was: Named, is: Named];
  /** The pairs that are being compared, so that a schema which refers to itself ends. */
  private readonly open: [Schema, Schema][] = [];

  constructor(side: Side, wasNamed: Named, isNamed: Named) {
    this.side = side;
    this.named = [wasNamed, isNamed];
  }

  /** Each form that a caller may send, or may now get, needs a counterpart. The closest one is reported. */
  breaks(at: string, was: Schema, is: Schema): string[] {
    if (this.open.some(([a, b]) => a === was && b === is)) return [];
    this.open.push([was, is]);
    const [old, now] = [formsOf(was, this.named[0]), formsOf(is, this.named[1])];
    const isRequest = this.side === 'request';
    const found = (isRequest ? old : now).flatMap((form) => {
      if (!isRequest && isOfNewType(form, old)) return [];
      const tries = (isRequest ? now : old)
        .filter((other) => covers(other, form))
        .map((other) => (isRequest ? this.inRequest(at, form, other) : this.inReply(at, other, form)));
      const lone = `${at} ${isRequest ? 'no longer takes' : 'may now be'} ${form.type ?? 'anything'}`;
      return tries.sort((a, b) => a.length - b.length)[0] ?? [lone];
    });
    this.open.pop();
    return found;
  }

  private inRequest(at: string, was: JsonSchema, is: JsonSchema): string[] {
    const added = (is.required ?? []).filter((name) => !was.required?.includes(name));
    return [
      ...[...narrowedBounds(was, is), ...lostValues(was, is)].map((change) => `${at} ${change}`),
      ...added.map((name) => `${at}.${name} is now required`),
      ...this.inParts(at, was, is),
      ...this.breaks(`${at} (a key)`, was.propertyNames, is.propertyNames),
      ...this.breaks(`${at}.*`, was.additionalProperties, is.additionalProperties),
    ];
  }

  /** Callers are told to expect new fields and new values of an enumeration. */
  private inReply(at: string, was: JsonSchema, is: JsonSchema): string[] {
    const loosened = (was.required ?? []).filter(
      (name) => is.properties?.[name] && !is.required?.includes(name),
    );
    const isMap = typeof was.additionalProperties === 'object';
    return [
      ...loosened.map((name) => `${at}.${name} is now optional`),
      ...this.inParts(at, was, is),
      ...(isMap ? this.breaks(`${at}.*`, was.additionalProperties, is.additionalProperties) : []),
    ];
  }

  private inParts(at: string, was: JsonSchema, is: JsonSchema): string[] {
    const fields = Object.entries(was.properties ?? {}).flatMap(([name, field]) =>
      Object.hasOwn(is.properties ?? {}, name)
        ? this.breaks(`${at}.${name}`, field, is.properties![name])
        : [`${at}.${name} is gone`],
    );
    return [...fields, ...this.breaks(`${at}[]`, was.items as Schema, is.items as Schema)];
  }
}
