import { CLOUD_VARIABLE } from './layout.ts';
import { stopCloud } from './programs.ts';
import { startCloud } from './start.ts';

/** Starts one cloud for the whole suite, unless the environment names one that is kept. */
export default async function setUp() {
  if (process.env[CLOUD_VARIABLE]) return undefined;
  const { folder } = await startCloud();
  process.env[CLOUD_VARIABLE] = folder;
  return () => stopCloud(folder);
}
