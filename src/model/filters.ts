/** Why a provider takes no copy, in the order in which they are tried. */
export const FILTER_NAMES = [
  'selector',
  'kind',
  'status',
  'owner',
  'size',
  'numa',
  'items',
  'maintenance',
  'busy',
  'jobs',
  'reach',
  'together',
  'apart',
  'standby',
] as const;

export type FilterName = (typeof FILTER_NAMES)[number];
