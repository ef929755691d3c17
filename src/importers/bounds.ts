export const IMPORT_BOUNDS = {
  fileBytes: 16 * 2 ** 20,
  lines: 1_000_000,
  columns: 256,
  /** How far down a file its header may stand. */
  headerLines: 50,
  jsonDepth: 8,
} as const;
