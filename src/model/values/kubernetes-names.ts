import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

/** On a namespace, the project that it belongs to. On a node, as a label and a taint, the project that holds all of it. */
export const PROJECT_KEY = 'leasehold/project';
/** A namespace whose pods are left alone. */
export const EXEMPT_LABEL = 'leasehold/exempt';
/** The taint of a node that is being emptied, which nobody may tolerate. */
export const CLEARING_TAINT = 'leasehold/clearing';
/** The taint of a node that is leased in slices. */
export const SLICES_TAINT = 'leasehold/slices';
/** Followed by a project, the label of a node on which that project has a slice. */
export const SLICE_LABEL = 'slice.leasehold/';

export const GRANT_LABEL = 'leasehold/grant';
export const JOB_LABEL = 'leasehold/job';
export const JOB_CONTAINER = 'job';
/** Keeps a job's pod until the server has heard its exit code or checkpoint. */
export const JOB_FINALIZER = 'leasehold/report';

const LABEL_VALUE = /^[a-z0-9](?:[\w.-]{0,61}[a-z0-9])?$/i;

export function isOwnKey(key: string): boolean {
  return key.startsWith('leasehold/') || key.startsWith(SLICE_LABEL);
}

export function digestOf(text: string): string {
  return bytesToHex(sha256(utf8ToBytes(text))).slice(0, 12);
}

/** A name as a label's value: itself if Kubernetes allows it, or else what it can keep and a digest. */
export function labelValueOf(name: string): string {
  if (LABEL_VALUE.test(name)) return name;
  const words = name.slice(0, 50).match(/[a-z0-9]+/gi) ?? [];
  return [...words, digestOf(name)].join('-');
}
