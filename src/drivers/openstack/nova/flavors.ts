// The private flavors with which holders boot into their reservations and jobs.

import { sortedBy } from '../../../model/values/lists.ts';
import { isSame } from '../../../model/values/patch.ts';
import type { Pass } from '../../loop/backend.ts';
import type { Service } from '../rest/service.ts';
import { classFor, type Placement } from './placement.ts';

export interface FlavorSize {
  readonly vcpus: number;
  /** In MiB. */
  readonly ram: number;
  /** In GiB. */
  readonly disk: number;
}

export interface Flavor extends FlavorSize {
  readonly id: string;
  readonly name: string;
  readonly description?: string | null;
  readonly extra_specs: Readonly<Record<string, string>>;
}

export interface WantedFlavor extends Flavor {
  /** The Keystone projects that may use it. */
  readonly projects: readonly string[];
}

/** Nova lists a flavor's projects only one flavor at a time, so each pass checks those of a few flavors again. */
const ACCESS_CHECKS_PER_PASS = 2;

export function listFlavors(compute: Service): Promise<Flavor[]> {
  return compute.list('/flavors/detail', 'flavors', { is_public: 'None' });
}

/** The flavors of one owner. They carry its mark in their description, which is set as they are created. */
export class Flavors {
  private readonly compute: Service;
  private readonly placement: Placement;
  private readonly mark: string;
  /** The projects that each flavor was last given, and when. */
  private readonly access = new Map<string, { projects: string; at: number }>();

  constructor(compute: Service, placement: Placement, owner: string) {
    this.compute = compute;
    this.placement = placement;
    this.mark = `Managed by Leasehold for ${owner}`;
  }

  /** Returns this owner's flavors by id. Call it once a pass. */
  async read(): Promise<Map<string, Flavor>> {
    const own = (await listFlavors(this.compute)).filter(({ description }) => description === this.mark);
    const byId = new Map(own.map((flavor) => [flavor.id, flavor]));
    for (const id of this.access.keys()) if (!byId.has(id)) this.access.delete(id);
    for (const [id] of sortedBy(this.access, ([, { at }]) => [at]).slice(0, ACCESS_CHECKS_PER_PASS))
      this.access.delete(id);
    return byId;
  }

  /** Creates or repairs a flavor. Its projects get access last, so that nobody boots it without its class. */
  async ensure({ act, now, isDryRun }: Pass, wanted: WantedFlavor, found: Flavor | undefined): Promise<void> {
    const { id, name, vcpus, ram, disk, extra_specs: specs, projects } = wanted;
    const path = `/flavors/${id}`;
    const setSpecs = (): Promise<unknown> =>
      this.compute.post(`${path}/os-extra_specs`, { extra_specs: specs });
    const isIntact = found && isSame([found.vcpus, found.ram, found.disk], [vcpus, ram, disk]);
    if (!isIntact) {
      await act(`create the flavor ${name}: ${vcpus} vCPUs, ${ram} MiB, ${disk} GiB`, async () => {
        if (found) await this.compute.delete(path);
        const flavor = {
          id,
          name,
          vcpus,
          ram,
          disk,
          description: this.mark,
          'os-flavor-access:is_public': false,
        };
        await this.compute.post('/flavors', { flavor });
        await setSpecs();
      });
      this.access.delete(id);
      if (isDryRun) return;
    } else {
      // An operator may add extra specs, but those for resources are the driver's alone.
      const stale = Object.keys(found.extra_specs).filter(
        (key) => key.startsWith('resources:') && !(key in specs),
      );
      if (stale.length > 0 || Object.entries(specs).some(([key, value]) => found.extra_specs[key] !== value))
        await act(`repair the extra specs of the flavor ${name}`, async () => {
          await setSpecs();
          for (const key of stale)
            await this.compute.delete(`${path}/os-extra_specs/${encodeURIComponent(key)}`);
        });
    }
    if (this.access.get(id)?.projects === projects.join()) return;
    const listed = await this.compute.list<{ tenant_id: string }>(
      `${path}/os-flavor-access`,
      'flavor_access',
    );
    const allowed = listed.map(({ tenant_id }) => tenant_id);
    for (const tenant of allowed.filter((each) => !projects.includes(each)))
      await act(`take the flavor ${name} from ${tenant}`, () =>
        this.compute.post(`${path}/action`, { removeTenantAccess: { tenant } }),
      );
    for (const tenant of projects.filter((each) => !allowed.includes(each)))
      await act(`give the flavor ${name} to ${tenant}`, () =>
        this.compute.post(`${path}/action`, { addTenantAccess: { tenant } }),
      );
    this.access.set(id, { projects: projects.join(), at: now });
  }

  /** Deletes a flavor with its class. The flavor is the only record of the class, so it stays while the class must. */
  async remove(act: Pass['act'], { id, name }: Flavor): Promise<void> {
    await act(`delete the flavor ${name}`, async () => {
      if (!(await this.placement.deleteClass(classFor(id))))
        throw new Error(`The flavor ${name} stays, because a provider still has its class`);
      await this.compute.delete(`/flavors/${id}`);
    });
  }
}
