import { BOUNDS } from '../../model/bounds.ts';
import { groupBy, sumBy } from '../../model/values/lists.ts';
import type { Allowance } from '../allowance.ts';
import { expandHostRanges } from '../host-ranges.ts';
import { type SlurmRecord, textAt } from './fields.ts';
import { featuresOf } from './node.ts';

/** Gives the nodes that a list names: `ALL`, ranges, and node sets, which choose by name or by feature. */
export function memberFinder<Node extends SlurmRecord>(
  nodes: readonly Node[],
  sets: readonly SlurmRecord[],
  allowance: Allowance,
): (list: string | undefined, place: string) => Node[] {
  const marks =
    sets.length === 0
      ? []
      : nodes.flatMap(({ name, fields }) => featuresOf(fields).map((feature) => ({ name, feature })));
  const byFeature = groupBy(marks, ({ feature }) => feature);

  function paidFor(names: readonly string[], place: string): readonly string[] {
    allowance.spend(
      sumBy(names, ({ length }) => length + 1),
      place,
    );
    return names;
  }

  function namesIn(list: string | undefined, place: string): readonly string[] {
    if (list?.toUpperCase() === 'ALL')
      return paidFor(
        nodes.map(({ name }) => name),
        place,
      );
    return paidFor(list ? expandHostRanges(list, BOUNDS.providersPerRequest) : [], place);
  }

  function namesInSet({ fields }: SlurmRecord, place: string): string[] {
    const featured = paidFor(featuresOf(fields), place).flatMap((feature) =>
      paidFor(byFeature.get(feature)?.map(({ name }) => name) ?? [], place),
    );
    return [...namesIn(textAt(fields, 'Nodes'), place), ...featured];
  }

  return (list, place) => {
    const names = new Set(namesIn(list, place));
    for (const set of sets.filter(({ name }) => names.has(name)))
      for (const name of namesInSet(set, place)) names.add(name);
    return nodes.filter(({ name }) => names.has(name));
  };
}
