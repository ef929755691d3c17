/** A window in which some providers take no lease and no job. It is removed when it ends. */
export interface Maintenance {
  readonly id: string;
  readonly version: number;
  readonly name: string | null;
  readonly where: string;
  /** Those that matched `where` when it was made. */
  readonly providers: readonly string[];
  readonly start: number;
  readonly end: number;
}
