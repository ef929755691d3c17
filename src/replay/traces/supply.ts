import { modelLabelAmong } from '../../model/gpu-split.ts';
import { UNIT } from '../../model/values/amounts.ts';
import { writeSelector } from '../../model/values/selectors.ts';
import type { ProviderInput } from '../../scheduler/commands/providers/commands.ts';

/** Returns a provider's amount of a class, which its items give if it has any. */
export function amountOn({ resources = {}, items = {} }: ProviderInput, className: string): number {
  const named = Object.hasOwn(items, className) ? (items[className]?.length ?? 0) * UNIT : 0;
  return named || (Object.hasOwn(resources, className) ? (resources[className] ?? 0) : 0);
}

function wordsOf(model: string): string {
  return ` ${model
    .toLowerCase()
    .replace(/[^\p{L}\d]+/gu, ' ')
    .trim()} `;
}

/** What some providers have to offer. It decides which of a trace's columns can be replayed on them. */
export class Supply {
  readonly classes: readonly string[];
  readonly labelKeys: ReadonlySet<string>;
  /** The label that names a GPU's model, if there is one. */
  readonly modelKey: string | undefined;
  readonly models: readonly string[];
  private readonly selectors = new Map<string, string | undefined>();

  constructor(providers: readonly ProviderInput[]) {
    const classesOf = (provider: ProviderInput): string[] =>
      Object.keys({ ...provider.resources, ...provider.items }).filter(
        (name) => amountOn(provider, name) > 0,
      );
    this.classes = [...new Set(providers.flatMap(classesOf))].sort();
    this.labelKeys = new Set(providers.flatMap(({ labels = {} }) => Object.keys(labels)));
    this.modelKey = modelLabelAmong([...this.labelKeys].sort().map((key) => ({ key })))?.key;
    this.models = [...new Set(providers.flatMap((provider) => this.modelOf(provider) ?? []))].sort();
  }

  has(className: string): boolean {
    return this.classes.includes(className);
  }

  modelOf({ labels = {} }: ProviderInput): string | undefined {
    return this.modelKey === undefined ? undefined : labels[this.modelKey]?.toString();
  }

  /**
   * Returns a selector of the hosts with this model of GPU, or undefined if there are none. Whole words are
   * compared in any letter case, so `a100` finds `NVIDIA-A100-SXM4`, and `A10` does not.
   */
  modelSelector(model: string): string | undefined {
    if (!this.selectors.has(model)) {
      const [key, wanted] = [this.modelKey, wordsOf(model)];
      const exact = this.models.filter((each) => wordsOf(each) === wanted);
      const values = exact.length > 0 ? exact : this.models.filter((each) => wordsOf(each).includes(wanted));
      const isFound = key !== undefined && values.length > 0;
      this.selectors.set(model, isFound ? writeSelector([{ key, operator: 'in', values }]) : undefined);
    }
    return this.selectors.get(model);
  }
}
