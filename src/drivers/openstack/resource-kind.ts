import type { Client } from '../../client/client.ts';
import type { Grant, GrantReport, NamedProviderRequest } from '../../client/index.ts';
import { failed, type Pass, type Warn } from '../loop/backend.ts';
import type { Cloud } from './rest/cloud.ts';

/** The label that says which kind of resource a provider is. The back end sets it, and sorts grants by it. */
export const KIND_LABEL = 'openstack';

/** What each kind of resource is given when it is created. */
export interface CloudContext {
  readonly cloud: Cloud;
  /** The pool's name. A kind marks all that it creates with it, and touches nothing that lacks the mark. */
  readonly pool: string;
  readonly stateDir: string;
  /** Logs a warning once. */
  readonly warn: Warn;
  /** The driver's client of Leasehold. `--undo` has none. */
  readonly client?: Client;
}

/**
 * A pass over the providers and grants of one kind. While the driver only observes, `isDryRun` is true, `act`
 * changes nothing, and reports are dropped.
 */
export interface CloudPass extends Pass {
  /** Asks for another pass in about a second, because the cloud is still working on something. */
  lookAgain(): void;
}

/** One kind of thing that a cloud has and that can be leased, such as hypervisors or floating IPs. */
export interface ResourceKind {
  /** The value of its providers' `openstack` label. */
  readonly name: string;
  /** Returns its providers. It is called every second, so it must make few calls, and none for each provider. */
  inventory(): Promise<NamedProviderRequest[]>;
  /** Makes the cloud match the grants, and reports on them. It must not rely on any earlier pass. */
  enforce(pass: CloudPass): Promise<void>;
  /** Returns a sentence for each setting of the cloud that would let someone past, with its remedy. */
  check(): Promise<string[]>;
  /** Removes all that `enforce` has set up. It returns a sentence for each thing that it had to leave. */
  undo(act: Pass['act']): Promise<string[]>;
}

/** Returns the Keystone project that gets what can have only one owner, such as a server or an address. */
export function ownerOf({ keystoneProjects }: Grant): string | undefined {
  return keystoneProjects?.[0];
}

/** The report on a grant for which `ownerOf` finds no project. */
export function unmapped({ project }: Grant): GrantReport {
  const remedy = 'ask an administrator to add it to LEASEHOLD_KEYSTONE_PROJECTS';
  return failed(`${project} has no Keystone project; ${remedy}`, 'work');
}
