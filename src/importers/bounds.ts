export const IMPORT_BOUNDS = {
  fileBytes: 16 * 2 ** 20,
  /** The lines of a delimited file, or the records of a JSON one. */
  rows: 100_000,
  lineLength: 65_536,
  columns: 256,
  /** Rows times columns: enough for the most providers with the most columns. */
  cells: 5_120_000,
  /** How far down a file its header may stand. */
  headerLines: 50,
  jsonDepth: 8,
} as const;
