// Spreads a request for more GPUs than any host has over several hosts.
import { evenParts, modelLabelAmong } from '../../../model/gpu-split.ts';
import { GPU, type Provider } from '../../../model/provider.ts';
import type { Reservation } from '../../../model/reservation.ts';
import { UNIT } from '../../../model/values/amounts.ts';
import { sumBy } from '../../../model/values/lists.ts';
import type { Draft } from '../../state/draft.ts';
import type { Inventory } from '../../state/inventory.ts';

/** What the providers that a selector matches have, in whole GPUs. */
interface GpuSupply {
  readonly largest: number;
  readonly total: number;
  /** The label that names their model, if they all have it and the models differ. */
  readonly mixedModelKey: string | undefined;
}

function mixedModelKeyOf(providers: readonly Provider[]): string | undefined {
  const keys = new Set(providers.flatMap(({ labels }) => Object.keys(labels)));
  const key = modelLabelAmong([...keys].sort().map((each) => ({ key: each })))?.key;
  const models = new Set(key === undefined ? [] : providers.map(({ labels }) => labels[key]));
  return models.size > 1 && !models.has(undefined) ? key : undefined;
}

function supplyOf(inventory: Inventory, where = ''): GpuSupply {
  return inventory.memo(`gpu supply ${where}`, () => {
    const gpusOn = ({ resources }: Provider): number => Math.floor((resources[GPU] ?? 0) / UNIT);
    const providers = inventory
      .matching(where)
      .flatMap(({ provider }) => (gpusOn(provider) > 0 ? provider : []));
    return {
      largest: providers.reduce((most, provider) => Math.max(most, gpusOn(provider)), 0),
      total: sumBy(providers, gpusOn),
      mixedModelKey: mixedModelKeyOf(providers),
    };
  });
}

/** Whether a reservation is one copy of GPUs alone, with no term that speaks of that copy or of its place. */
function isOnlyGpus({ count, resources = {}, items, assignTo, together, apart }: Reservation): boolean {
  return count === 1 && Object.keys(resources).join() === GPU && !(items ?? assignTo ?? together ?? apart);
}

/**
 * Returns the reservations that stand for a new one. If it asks for more GPUs than any matching provider has, they
 * are spread evenly over as few copies as can hold them. Equal copies get GPUs of one model.
 *
 * @example
 * // On hosts of 8 GPUs, { gpu: 12 } becomes 2 × { gpu: 6 }, and { gpu: 13 } becomes { gpu: 7 } and { gpu: 6 }.
 */
export function splitOverHosts(draft: Draft, reservation: Reservation): Reservation[] {
  const asked = (reservation.resources?.[GPU] ?? 0) / UNIT;
  if (asked <= 1 || !isOnlyGpus(reservation)) return [reservation];
  const { largest, total, mixedModelKey } = supplyOf(draft.state.inventory, reservation.where);
  if (asked <= largest || asked > total) return [reservation];
  const parts = evenParts(asked, Math.ceil(asked / largest));
  const { minCount: _, ...terms } = reservation;
  // `together` applies within one reservation, and uneven parts need two reservations.
  const together = parts.length === 1 ? mixedModelKey : undefined;
  return parts.map(({ count, gpus }, index) => ({
    ...terms,
    ...(together !== undefined && { together }),
    id: index === 0 ? reservation.id : draft.newId(),
    count,
    resources: { [GPU]: gpus * UNIT },
  }));
}
