// The hosts that a replay runs on, and the changes to them that it can try.

import type { Entry } from '../importers/entry.ts';
import { BOUNDS } from '../model/bounds.ts';
import { GPU } from '../model/provider.ts';
import { ParseError } from '../model/refusal.ts';
import { formatAmount, parseAmount, plainAmount, type Resources, UNIT } from '../model/values/amounts.ts';
import { groupBy, sortedBy, sumBy } from '../model/values/lists.ts';
import { mergeMap } from '../model/values/patch.ts';
import { quote } from '../model/values/quoting.ts';
import { labelLookup, matches, parseSelector } from '../model/values/selectors.ts';
import type { ProviderInput } from '../scheduler/commands/providers/commands.ts';
import { listed } from '../terminal/text.ts';
import { amountOn, Supply } from './traces/supply.ts';

export function equalHosts(count: number, cores: number, gpus = 0): ProviderInput[] {
  const resources: Resources = { cpu: cores * UNIT, ...(gpus > 0 && { [GPU]: gpus * UNIT }) };
  const digits = String(count).length;
  return Array.from({ length: count }, (_, index) => ({
    name: `host-${String(index + 1).padStart(digits, '0')}`,
    resources,
  }));
}

/** Gives a host that has no cpu this many cores, since the main figures of a replay are in cores. */
export function withCores(provider: ProviderInput, cores: number): ProviderInput {
  if (provider.kind === 'pool' || amountOn(provider, 'cpu') > 0) return provider;
  return { ...provider, resources: { ...provider.resources, cpu: cores * UNIT } };
}

export function providerOf(entry: Entry): ProviderInput {
  return {
    ...entry,
    resources: mergeMap({}, entry.resources),
    labels: mergeMap({}, entry.labels),
    items: mergeMap({}, entry.items),
    downItems: mergeMap({}, entry.downItems),
  };
}

export function isWorkingHost({ kind, status = 'up' }: ProviderInput): boolean {
  return kind !== 'pool' && status === 'up';
}

const CHANGE = /^(?<amount>\d[^\s×]*?)(?: ?[x×] ?| )(?<what>(?!where ).+?)(?: where (?<where>.+))?$/i;
const FORMS = '"16 H100", "16 gpus where model=H100" or "2 hosts where name=gpu-01"';
const CLASS_WORDS = new Map([['core', 'cpu']]);

/** So much of a class, or so many hosts if `className` is null, on the hosts that match. */
interface Portion {
  readonly className: string | null;
  readonly amount: number;
  readonly matching: readonly ProviderInput[];
}

function hostsWhere(hosts: readonly ProviderInput[], where: string): ProviderInput[] {
  const selector = parseSelector(where);
  return hosts.filter((host) => {
    const label = labelLookup(host.labels ?? {});
    return matches(selector, (key) => {
      if (key === 'name') return host.name;
      return amountOn(host, key) > 0 ? plainAmount(key, amountOn(host, key)) : label(key);
    });
  });
}

/** Reads `AMOUNT hosts|CLASS|MODEL [where SELECTOR]`. */
function portionOf(text: string, providers: readonly ProviderInput[]): Portion {
  const tidy = text.trim().replace(/\s+/g, ' ');
  const {
    amount,
    what,
    where = '',
  } = (tidy.length <= BOUNDS.selectorLength && CHANGE.exec(tidy)?.groups) || {};
  if (amount === undefined || what === undefined)
    throw new ParseError(`${quote(text)} cannot be read; write it like ${FORMS}`);
  const hosts = providers.filter(isWorkingHost);
  const supply = new Supply(hosts);
  const singular = what.replace(/s$/i, '');
  const words = [what, singular].map((word) => CLASS_WORDS.get(word.toLowerCase()) ?? word.toLowerCase());
  const isHosts = words.includes('host');
  const named = words.find((word) => supply.has(word));
  const model =
    isHosts || named ? '' : [what, singular].map((word) => supply.modelSelector(word)).find(Boolean);
  if (model === undefined) {
    const known = listed(['hosts', ...supply.classes, ...supply.models], 12);
    throw new ParseError(
      `the site has no ${quote(what)}; name one of ${known}, or give new hardware with --add-inventory FILE`,
    );
  }
  const className = isHosts ? null : (named ?? GPU);
  const matching = hostsWhere(hostsWhere(hosts, model), where).filter(
    (host) => className === null || amountOn(host, className) > 0,
  );
  if (matching.length === 0) throw new ParseError(`no host matches ${quote(text)}; check the selector`);
  const wanted = parseAmount(className ?? 'hosts', amount);
  if (wanted === 0) throw new ParseError(`${quote(text)} changes nothing; give an amount above 0`);
  return { className, amount: wanted, matching };
}

function sizeOf(host: ProviderInput, { className }: Portion): number {
  return className === null ? UNIT : amountOn(host, className);
}

function checkCount(count: number): void {
  if (count > BOUNDS.providers)
    throw new ParseError(`a site has at most ${BOUNDS.providers} hosts; add fewer`);
}

/** Returns the hosts with more of them. Names must differ in more than letter case. */
export function withHosts(hosts: readonly ProviderInput[], more: readonly ProviderInput[]): ProviderInput[] {
  checkCount(hosts.length + more.length);
  const names = new Set(hosts.map(({ name }) => name.toLowerCase()));
  const twin = more.find(({ name }) => names.has(name.toLowerCase()));
  if (twin) throw new ParseError(`the site already has ${twin.name}; list only the new hosts`);
  return [...hosts, ...more];
}

/** Adds copies of the commonest host that matches, until they have the amount. Nobody owns the copies. */
export function withAdded(hosts: readonly ProviderInput[], text: string): ProviderInput[] {
  const portion = portionOf(text, hosts);
  const supply = new Supply(hosts);
  const kinds = groupBy(portion.matching, (host) => supply.modelOf(host));
  if (kinds.size > 1 && (portion.className ?? GPU) === GPU) {
    const models = listed(
      [...kinds.keys()].map((model) => model ?? 'none'),
      8,
    );
    throw new ParseError(`${quote(text)} matches hosts of several GPU models (${models}); name one`);
  }
  const alike = groupBy(portion.matching, (host) =>
    supply.classes.map((name) => amountOn(host, name)).join(),
  );
  const original = sortedBy(alike.values(), ({ length }) => [-length])[0]?.[0] as ProviderInput;
  const count = Math.ceil(portion.amount / sizeOf(original, portion));
  checkCount(hosts.length + count);
  const names = new Set(hosts.map(({ name }) => name.toLowerCase()));
  const copies: ProviderInput[] = [];
  for (let number = 1; copies.length < count; number++) {
    const name = `new-${number}-like-${original.name}`.slice(0, BOUNDS.nameLength);
    if (!names.has(name.toLowerCase())) copies.push({ ...original, name, owner: null, downItems: {} });
  }
  return withHosts(hosts, copies);
}

/** Removes matching hosts, the last first, until the amount is gone. */
export function withRemoved(hosts: readonly ProviderInput[], text: string): ProviderInput[] {
  const portion = portionOf(text, hosts);
  const total = sumBy(portion.matching, (host) => sizeOf(host, portion));
  if (total < portion.amount)
    throw new ParseError(
      `${quote(text)} is more than the site has; remove at most ${formatAmount(portion.className ?? 'hosts', total)}`,
    );
  const gone = new Set<ProviderInput>();
  let left = portion.amount;
  for (const host of portion.matching.toReversed()) {
    if (left > 0) gone.add(host);
    left -= sizeOf(host, portion);
  }
  return hosts.filter((host) => !gone.has(host));
}
