// Starts a cloud that stays, so that tests can be run against it again and again, or stops that cloud.

import { CLOUD_VARIABLE } from './layout.ts';
import { stopCloud } from './programs.ts';
import { startCloud } from './start.ts';

const [verb] = process.argv.slice(2);
const folder = process.env[CLOUD_VARIABLE];

if (verb === 'start') console.log(`export ${CLOUD_VARIABLE}=${(await startCloud()).folder}`);
else if (verb === 'stop' && folder) await stopCloud(folder);
else throw new Error(`Give "start", or give "stop" with the cloud's folder in ${CLOUD_VARIABLE}`);
