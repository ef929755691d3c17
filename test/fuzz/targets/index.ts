import { CLUSTERS } from './clusters.ts';
import { TABLES } from './tables.ts';
import { TIMES } from './times.ts';
import { VALUES } from './values.ts';

export const TARGETS = [...VALUES, ...TIMES, ...TABLES, ...CLUSTERS];
