export type LetterKind = 'ready' | 'ending' | 'idle' | 'degraded';

/** One kind of news of one lease, for one person. Its text is written when it is sent. It is bookkeeping, as a cursor is. */
export interface Letter {
  readonly lease: string;
  readonly kind: LetterKind;
  readonly user: string;
  /** Of the latest event that called for it. */
  readonly seq: number;
  readonly time: number;
  /** Tells this news from other news of its kind: an end, or the providers that are broken. */
  readonly gist: string | null;
  /** When it is to be tried, or when the claim of the process that is sending it lapses. Null if nothing is owed. */
  readonly dueAt: number | null;
  /** Later news waits until then. */
  readonly quietUntil: number | null;
  /** The tries that have failed since the last one that was settled. */
  readonly failures: number;
  /** Why the last try failed, if it did. */
  readonly lastError: string | null;
}
