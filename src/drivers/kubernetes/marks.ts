import type { V1Node, V1Taint } from '@kubernetes/client-node';
import type { Grant } from '../../client/index.ts';
import {
  CLEARING_TAINT,
  isOwnKey,
  labelValueOf,
  PROJECT_KEY,
  SLICE_LABEL,
  SLICES_TAINT,
} from '../../model/values/kubernetes-names.ts';

/** The labels and taints of a node. With its own, Leasehold keeps a leased node for the lease's project. */
export interface Marks {
  readonly labels: Record<string, string>;
  readonly taints: readonly V1Taint[];
}

const effect = 'NoSchedule';

/**
 * Returns the marks for a node's leases. A pod must tolerate every taint, so projects that share a node share
 * one taint and have a label each.
 */
export function marksFor(holders: readonly Grant[]): Marks {
  const whole = holders.find((grant) => grant.whole);
  if (whole) {
    const value = labelValueOf(whole.project);
    return { labels: { [PROJECT_KEY]: value }, taints: [{ key: PROJECT_KEY, value, effect }] };
  }
  return {
    labels: Object.fromEntries(holders.map(({ project }) => [SLICE_LABEL + labelValueOf(project), 'true'])),
    taints: holders.length > 0 ? [{ key: SLICES_TAINT, effect }] : [],
  };
}

/**
 * Returns the marks of a node that is being cleared. Ended leases keep their labels, so that a restarted
 * driver knows whose pods must go.
 */
export function marksWhileClearing(leavers: readonly Grant[]): Marks {
  return { labels: marksFor(leavers).labels, taints: [{ key: CLEARING_TAINT, effect }] };
}

export function isMarkedFor(node: V1Node | undefined, project: string): boolean {
  const labels = node?.metadata?.labels ?? {};
  const value = labelValueOf(project);
  return labels[PROJECT_KEY] === value || labels[SLICE_LABEL + value] !== undefined;
}

/** Describes Leasehold's own marks among these. Equal marks give equal text. */
export function describeMarks({ labels, taints }: Marks): string {
  const ownLabels = Object.entries(labels).filter(([key]) => isOwnKey(key));
  const ownTaints = taints.filter(({ key }) => isOwnKey(key));
  return [
    ...ownLabels.map(([key, value]) => `label ${key}=${value}`),
    ...ownTaints.map((taint) => `taint ${taint.key}${taint.value ? `=${taint.value}` : ''}:${taint.effect}`),
  ]
    .sort()
    .join(', ');
}

export function marksOn({ metadata, spec }: V1Node): Marks {
  return { labels: metadata?.labels ?? {}, taints: spec?.taints ?? [] };
}

/** Replaces Leasehold's marks, and keeps everyone else's. */
export function withOwnMarks({ labels, taints }: Marks, own: Marks): Marks {
  return {
    labels: {
      ...Object.fromEntries(Object.entries(labels).filter(([key]) => !isOwnKey(key))),
      ...own.labels,
    },
    taints: [...taints.filter(({ key }) => !isOwnKey(key)), ...own.taints],
  };
}

/** These annotations keep Cluster Autoscaler and Karpenter from removing a node. */
const KEEP_ANNOTATIONS = [
  'cluster-autoscaler.kubernetes.io/scale-down-disabled',
  'karpenter.sh/do-not-disrupt',
];
/** This annotation lists those that the driver has added, so that it never removes an administrator's. */
const ADDED_ANNOTATIONS = 'leasehold/added';

/** Returns the annotations that a node should have. An autoscaler would take a booked but empty node for a spare. */
export function annotationsFor({ metadata }: V1Node, isBooked: boolean): Record<string, string> {
  const { [ADDED_ANNOTATIONS]: added = '', ...found } = metadata?.annotations ?? {};
  const isAdded = (key: string): boolean => KEEP_ANNOTATIONS.includes(key) && added.split(',').includes(key);
  const others = Object.fromEntries(Object.entries(found).filter(([key]) => !isAdded(key)));
  const own = isBooked ? KEEP_ANNOTATIONS.filter((key) => others[key] === undefined) : [];
  if (own.length === 0) return others;
  return {
    ...others,
    ...Object.fromEntries(own.map((key) => [key, 'true'])),
    [ADDED_ANNOTATIONS]: own.join(','),
  };
}
