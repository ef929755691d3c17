import type { NamedProviderRequest } from '../../../client/index.ts';
import type { LabelValue } from '../../../model/values/selectors.ts';
import type { Gpu } from './gpus.ts';
import type { Topology } from './topology.ts';

type Labels = Record<string, LabelValue>;

/** A label must hold for whichever GPU is given out: mixed ones have no `model`, and the least `vram`. */
function gpuLabels(gpus: readonly Gpu[]): Labels {
  const [model, ...otherModels] = new Set(gpus.map((gpu) => gpu.model));
  if (model === undefined) return {};
  const vram = Math.min(...gpus.map(({ vramGi }) => vramGi ?? 0));
  return { ...(otherModels.length === 0 && { model }), ...(vram > 0 && { vram }) };
}

export function describeHost(
  name: string,
  labels: Labels,
  { cpus, memoryBytes, cells }: Topology,
  gpus: readonly Gpu[],
): NamedProviderRequest {
  const hasGpus = gpus.length > 0;
  return {
    name,
    resources: { cpu: cpus.length, memory: memoryBytes, ...(hasGpus && { gpu: gpus.length }) },
    items: hasGpus ? { gpu: gpus.map(({ index }) => index) } : {},
    numa: cells,
    labels: { runs: 'command', ...gpuLabels(gpus), ...labels },
  };
}
