import { linuxHost } from '../../../src/drivers/agent/access/host.ts';
import { exemptionsOf } from '../../../src/drivers/agent/accounts.ts';
import { Confinement } from '../../../src/drivers/agent/confinement/confinement.ts';
import { GpuFinder } from '../../../src/drivers/agent/gpus.ts';
import { scratchFolder } from '../../support/scratch.ts';

/** A confinement that is never started. It acts as on a host without systemd, and changes no slice. */
export function noConfinement(): Confinement {
  const [stateDir, log] = [scratchFolder(), () => {}];
  const gpus = new GpuFinder({ stateDir, log, isDryRun: true });
  return new Confinement({ host: linuxHost(exemptionsOf(), stateDir, gpus), gpus, isEnforcing: false, log });
}
