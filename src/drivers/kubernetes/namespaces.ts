import type { V1Namespace, V1Pod } from '@kubernetes/client-node';
import { EXEMPT_LABEL, labelValueOf, PROJECT_KEY } from '../../model/values/kubernetes-names.ts';

/** Whose each namespace is. Only a label says so: a name may be anyone's to choose. */
export class Namespaces {
  private readonly labels: ReadonlyMap<string, Readonly<Record<string, string>>>;

  constructor(all: readonly V1Namespace[]) {
    this.labels = new Map(all.map(({ metadata }) => [metadata?.name ?? '', metadata?.labels ?? {}]));
  }

  /** As a label's value. */
  projectOf({ metadata }: V1Pod): string | undefined {
    return this.labels.get(metadata?.namespace ?? '')?.[PROJECT_KEY];
  }

  /** Whether the pod is part of the node or the cluster, rather than somebody's work. */
  isExempt({ metadata }: V1Pod): boolean {
    const { namespace = '', annotations, ownerReferences = [] } = metadata ?? {};
    return (
      namespace === 'kube-system' ||
      this.labels.get(namespace)?.[EXEMPT_LABEL] === 'true' ||
      annotations?.['kubernetes.io/config.mirror'] !== undefined ||
      ownerReferences.some(({ kind, controller }) => controller && kind === 'DaemonSet')
    );
  }

  /** Where a project's jobs run: of its namespaces, the one that has its name, or else the first by name. */
  homeOf(project: string): string | undefined {
    const value = labelValueOf(project);
    const own = [...this.labels].flatMap(([name, labels]) => (labels[PROJECT_KEY] === value ? name : []));
    return own.includes(project) ? project : own.sort()[0];
  }
}
