import { Failure } from '../terminal/failure.ts';
import { aligned } from '../terminal/output.ts';
import type { Named } from './display/title.ts';

/** Shorter, and a mistyped name would too often be the start of some id. */
const SHORTEST_PREFIX = 4;

export const MOST_LISTED = 10;

/** How to look for one kind of object. */
interface Finder<Item> {
  readonly noun: string;
  /** The command that lists them, where it is not the noun's plural. */
  readonly lister?: string;
  /** Each answer is tried in turn, and the first that is not empty counts. */
  readonly byName: readonly (() => Promise<Item[]>)[];
  byIdPrefix(prefix: string): Promise<Item[]>;
  /** What tells it from its namesakes. */
  traits(item: Item): string[];
}

/** The one object that has `key` as its id, its name or the start of its id. */
export async function find<Item extends Named>(key: string, finder: Finder<Item>): Promise<Item> {
  const { noun, lister = `${noun}s` } = finder;
  const prefixed = key.length >= SHORTEST_PREFIX ? await finder.byIdPrefix(key.toLowerCase()) : [];
  const exact = prefixed.find(({ id }) => id === key.toLowerCase());
  if (exact) return exact;
  const matches = [
    ...new Map([...(await named(finder)), ...prefixed].map((item) => [item.id, item])).values(),
  ];
  if (matches.length > 1) throw ambiguity(finder, key, matches);
  if (matches[0]) return matches[0];
  const short = key.length < SHORTEST_PREFIX ? ` (give at least ${SHORTEST_PREFIX} characters of an id)` : '';
  throw new Failure(
    'not-found',
    `No ${noun} has the name or id ${JSON.stringify(key)}${short}. "leasehold ${lister}" lists them.`,
  );
}

async function named<Item>({ byName }: Finder<Item>): Promise<Item[]> {
  for (const search of byName) {
    const found = await search();
    if (found.length > 0) return found;
  }
  return [];
}

function ambiguity<Item extends Named>(finder: Finder<Item>, key: string, matches: readonly Item[]): Failure {
  const rows = matches
    .slice(0, MOST_LISTED)
    .map((item) => ['', item.id, item.name ?? '-', ...finder.traits(item)]);
  const lines = [
    `${JSON.stringify(key)} matches more than one ${finder.noun}. Give one of these ids:`,
    ...aligned(rows),
    ...(matches.length > MOST_LISTED ? ['  … and more'] : []),
  ];
  return new Failure('invalid-request', lines.join('\n'), { matches: matches.map(({ id }) => id) });
}

/** For the kinds that the server cannot search, and that are few enough to be read whole. */
export function among<Item extends Named>(
  items: Item[],
  key: string,
): Pick<Finder<Item>, 'byName' | 'byIdPrefix'> {
  return {
    byName: [async () => items.filter(({ name }) => name === key)],
    byIdPrefix: async (prefix) => items.filter(({ id }) => id.startsWith(prefix)),
  };
}
