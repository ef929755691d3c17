import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

/**
 * The key that names a project in Kubernetes. The driver and the web page share the names in this file.
 * - On a namespace it is a label, and names the project that the namespace belongs to.
 * - On a node it is a label and a taint, and names the project that has leased the whole node.
 */
export const PROJECT_KEY = 'leasehold/project';
/** The label of a namespace whose pods the driver leaves alone. */
export const EXEMPT_LABEL = 'leasehold/exempt';
/** The taint of a node that is being emptied, which nobody may tolerate. */
export const CLEARING_TAINT = 'leasehold/clearing';
/** The taint of a node that is leased in slices. */
export const SLICES_TAINT = 'leasehold/slices';
/** The prefix of a node's label. It is followed by a project that has a slice of that node. */
export const SLICE_LABEL = 'slice.leasehold/';

export const GRANT_LABEL = 'leasehold/grant';
export const JOB_LABEL = 'leasehold/job';
export const JOB_CONTAINER = 'job';
/** This finalizer keeps a job's pod until the server has its exit code or checkpoint. */
export const JOB_FINALIZER = 'leasehold/report';

const LABEL_VALUE = /^[a-z0-9](?:[\w.-]{0,61}[a-z0-9])?$/i;

export function isOwnKey(key: string): boolean {
  return key.startsWith('leasehold/') || key.startsWith(SLICE_LABEL);
}

export function digestOf(text: string): string {
  return bytesToHex(sha256(utf8ToBytes(text))).slice(0, 12);
}

/**
 * Returns a name in a form that Kubernetes allows as a label's value. A name that is not allowed keeps its
 * letters and digits, and gains a digest.
 */
export function labelValueOf(name: string): string {
  if (LABEL_VALUE.test(name)) return name;
  const words = name.slice(0, 50).match(/[a-z0-9]+/gi) ?? [];
  return [...words, digestOf(name)].join('-');
}
