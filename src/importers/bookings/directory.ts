// Finds the site's people and hosts from the names that a person wrote.
import { ParseError } from '../../model/refusal.ts';
import { groupBy } from '../../model/values/lists.ts';
import { quote } from '../../model/values/quoting.ts';
import type { ProviderReply } from '../../model/wire/providers.ts';
import { expandHostRanges } from '../host-ranges.ts';
import { UnclearCell } from '../problems.ts';

export interface Person {
  readonly name: string;
  readonly email?: string | null | undefined;
}

type Host = Pick<ProviderReply, 'name' | 'labels' | 'items'>;

const MOST_HOSTS = 256;
const ADDRESS = /[^\s<>(),;:"]{1,64}@[^\s<>(),;:"]{1,255}/;

/** Splits a name into words without case or accents, so that `Zoë O'Neil` and `zoe.oneil` are equal. */
export function wordsOf(text: string): string[] {
  const plain = text
    .normalize('NFKD')
    .replace(/['’]s\b|(?<=\p{Script=Latin})\p{M}+|['’]/gu, '')
    .normalize()
    .toLowerCase();
  return plain.match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? [];
}

/** The order of words does not count, because lists often have the family name first. */
function keyOf(text: string): string {
  return wordsOf(text).sort().join(' ');
}

function indexBy<T>(items: readonly T[], keysOf: (item: T) => readonly string[]): Map<string, T[]> {
  const pairs = items.flatMap((item) =>
    [...new Set(keysOf(item))].filter(Boolean).map((key) => ({ key, item })),
  );
  return new Map(
    Array.from(
      groupBy(pairs, ({ key }) => key),
      ([key, alike]) => [key, alike.map(({ item }) => item)],
    ),
  );
}

export class Directory {
  /** Each name in the file that is not a user's own name or address, with the user that it was taken for. */
  readonly guesses = new Map<string, string>();
  private readonly project: string;
  private readonly given: ReadonlyMap<string, string>;
  private readonly exact: Map<string, Person[]>;
  private readonly spelled: Map<string, Person[]>;
  private readonly byFirstWord: Map<string, Person[]>;
  private readonly hosts: ReadonlyMap<string, Host>;
  private readonly hostsByName: Map<string, Host[]>;
  private readonly models: readonly string[];

  /** `given` says which user a name in the file means. */
  constructor(
    project: string,
    people: readonly Person[],
    hosts: readonly Host[],
    given: Iterable<readonly [written: string, user: string]> = [],
  ) {
    this.project = project;
    this.given = new Map(Array.from(given, ([written, user]) => [keyOf(written), user]));
    this.exact = indexBy(people, ({ name, email }) => [name.toLowerCase(), email?.toLowerCase() ?? '']);
    const spellings = ({ name, email }: Person): string[] =>
      [name, email ?? ''].map((text) => text.replace(/@.*/, ''));
    this.spelled = indexBy(people, (person) => spellings(person).map(keyOf));
    this.byFirstWord = indexBy(people, (person) => spellings(person).map((text) => wordsOf(text)[0] ?? ''));
    this.hosts = new Map(hosts.map((host) => [host.name, host]));
    this.hostsByName = indexBy(hosts, ({ name }) => [
      name.toLowerCase(),
      name.toLowerCase().replace(/\..*/, ''),
    ]);
    this.models = [...new Set(hosts.flatMap(({ labels: { model } }) => (model ? String(model) : [])))];
  }

  /** Returns the people whom a name or an address may mean. A first name counts only when it stands alone. */
  private candidates(text: string): readonly Person[] {
    const written = this.given.get(keyOf(text)) ?? text;
    const address = ADDRESS.exec(written)?.[0] ?? '';
    const key = keyOf(written.replace(ADDRESS, ''));
    return (
      this.exact.get(written.toLowerCase()) ??
      this.exact.get(address.toLowerCase()) ??
      this.spelled.get(key) ??
      this.byFirstWord.get(key) ??
      []
    );
  }

  knowsPerson(text: string): boolean {
    return this.candidates(text).length > 0;
  }

  user(text: string): string {
    const found = this.candidates(text).map(({ name }) => name);
    const [user] = found;
    if (user === undefined || found.length > 1) {
      const cause = user
        ? `may be ${found.slice(0, 3).join(' or ')}`
        : `is nobody in the project ${this.project}`;
      throw new UnclearCell(
        `${quote(text)} ${cause}; ${user ? '' : 'add them, or '}say which user it means`,
        {
          option: 'person',
          value: text,
        },
      );
    }
    if (!this.exact.has(text.toLowerCase())) this.guesses.set(text, user);
    return user;
  }

  /** Returns the names of people in free text. Two words that make one name come before single words. */
  namesIn(text: string): string[] {
    const address = ADDRESS.exec(text)?.[0];
    if (address && this.knowsPerson(address)) return [address];
    const words = wordsOf(text);
    const pairs = words.slice(1).map((word, at) => `${words[at]} ${word}`);
    const tokens = text.split(/[\s,;:()[\]]+/);
    const lists = [[text], pairs, tokens, words].map((list) => list.filter((each) => this.knowsPerson(each)));
    return lists.find((list) => list.length > 0) ?? [];
  }

  private findHost(text: string): string | undefined {
    const name = text.toLowerCase();
    const found = this.hostsByName.get(name) ?? this.hostsByName.get(name.replace(/\..*/, '')) ?? [];
    return (found.length === 1 ? found[0] : found.find((host) => host.name.toLowerCase() === name))?.name;
  }

  /** Reads a list of hosts, such as `gpu01, gpu02` or `gpu[01-04]`. */
  hostList(text: string): string[] {
    const list = text.replace(/ (?:and|&|\+) |[;/]/gi, ',').replace(/[ ,]+/g, ',');
    const names = this.findHost(text.replaceAll(' ', ''))
      ? [text.replaceAll(' ', '')]
      : expandHostRanges(list, MOST_HOSTS);
    const found = names.map((name) => {
      const host = this.findHost(name);
      if (host === undefined)
        throw new ParseError(`there is no host ${quote(name)}; add it first, or mend the name`);
      return host;
    });
    return [...new Set(found)];
  }

  /** Returns the hosts that free text names. */
  hostsIn(text: string): string[] {
    const words = text.match(/[\p{L}\p{N}_]+(?:[.-][\p{L}\p{N}_]+)*/gu) ?? [];
    return [...new Set(words.flatMap((word) => this.findHost(word) ?? []))];
  }

  /** Returns the names that a host has for its GPUs, if it names them. */
  gpuNamesOf(host: string): readonly string[] | undefined {
    return this.hosts.get(host)?.items.gpu;
  }

  /** Returns the one `model` label that has all these words, as `A100-SXM4-80GB` has `a100`. */
  model(text: string): string {
    const words = wordsOf(text);
    const near = this.models.filter((model) => words.every((word) => wordsOf(model).includes(word)));
    const [model] = near.length > 1 ? near.filter((each) => keyOf(each) === keyOf(text)) : near;
    if (model !== undefined) return model;
    throw new ParseError(
      `${quote(text)} is not one of the site's GPU models; name the host, or write the model in full`,
    );
  }
}
