// Turns a search into the reservations that could satisfy it, such as 12 GPUs on 2 hosts.

import type { Labels, ReservationRequest } from '../../client/index.ts';
import { evenParts } from '../../model/gpu-split.ts';
import { isByteClass } from '../../model/values/amounts.ts';
import { amountText, demandText, findClass, GIB } from '../format/amounts.ts';
import { modelLabel } from '../format/selector.ts';
import { countText } from '../format/text.ts';
import type { SearchForm, SearchKind } from './search-form.ts';

/** A valid search form, converted to numbers. */
export interface SearchRequest {
  readonly kind: SearchKind;
  /** The number of GPUs, of hosts, or of copies of `resources`. */
  readonly count: number;
  readonly resources: Readonly<Record<string, number>> | undefined;
  /** The main resource class of the search, or `hosts`. */
  readonly className: string;
  readonly where: string | undefined;
  readonly seconds: number;
  /** The requested start. Undefined means as soon as possible. */
  readonly start: number | undefined;
}

/** One way to spread a request over hosts. */
export interface Layout {
  readonly reservations: ReservationRequest[];
  readonly text: string;
}

/** Returns the resources of one copy, or undefined for a whole host. */
export function resourcesOf(
  form: SearchForm,
  kind: SearchKind,
  className: string,
): SearchRequest['resources'] {
  if (kind === 'hosts') return undefined;
  const typed = {
    gpu: { gpu: '1' },
    cpu: { cpu: form.cpu, memory: form.memory },
    other: { [className]: form.amount },
  }[kind];
  return Object.fromEntries(
    Object.entries(typed)
      .map(([name, text]): [string, number] => [
        name,
        isByteClass(name) ? Math.round(Number(text) * GIB) : Number(text),
      ])
      .filter(([, amount]) => amount > 0),
  );
}

/** Splits GPUs evenly into `parts`, each on one host with its share of that host's CPUs and memory. */
function splitGpus(
  { count, where }: SearchRequest,
  parts: number,
  together: string | undefined,
): ReservationRequest[] {
  const terms = { where, proportional: true, together };
  return evenParts(count, parts).map((part) => ({
    count: part.count,
    resources: { gpu: part.gpus },
    ...terms,
  }));
}

/** Returns the key of the GPU model label, if every matching host has it and the models differ. */
function mixedModelKey(matching: Labels): string | undefined {
  const model = modelLabel(matching);
  return model && model.distinct > 1 && model.hosts === findClass(matching, 'gpu')?.hosts
    ? model.key
    : undefined;
}

/**
 * Returns the layouts for a request, best first. GPUs are tried on as few hosts as can hold them, then on
 * twice as many, and then on any. `matching` describes the providers that the request selects.
 */
export function layoutsOf(request: SearchRequest, matching: Labels): Layout[] {
  const { kind, count, resources, where } = request;
  if (kind !== 'gpu') return [{ reservations: [{ count, resources, where }], text: demandText(request) }];
  const gpus = amountText('gpu', count);
  const modelKey = mixedModelKey(matching);
  const fewest = Math.ceil(count / Math.max(1, Math.floor(findClass(matching, 'gpu')?.largest ?? 1)));
  const hostCount = findClass(matching, 'gpu')?.hosts ?? Infinity;
  const packed = [fewest, 2 * fewest]
    .filter((parts) => parts < count)
    .map((parts): Layout => {
      // `together` applies within one reservation, and uneven parts need two reservations.
      const together = parts > 1 && count % parts === 0 ? modelKey : undefined;
      const hosts = `${parts > fewest ? 'up to ' : ''}${countText(parts > fewest ? Math.min(parts, hostCount) : parts, 'host')}`;
      return {
        reservations: splitGpus(request, parts, together),
        text: `${gpus}${together ? ' of one model' : ''} on ${hosts}`,
      };
    });
  const text = count === 1 ? gpus : `${gpus}${modelKey ? ' of any models' : ''} on any hosts`;
  return [...packed, { reservations: splitGpus(request, count, undefined), text }];
}
