/**
 * The Blazar fields with which a reservation was asked for. They are stored because the reservation's own
 * fields cannot give them back exactly.
 */
export interface BlazarWording {
  /** The reservation's id. */
  readonly id: string;
  /**
   * The selector that the expressions became. They are out of date once the reservation has another selector.
   */
  readonly where: string;
  readonly hypervisorProperties: string;
  /** The `resource_properties` expression. For a flavor, this is the flavor as JSON. */
  readonly resourceProperties: string;
  readonly beforeEnd: string;
  readonly isFlavor: boolean;
}

/** The fields of a lease that only the Blazar API uses. */
export interface BlazarLease {
  readonly wordings: readonly BlazarWording[];
  readonly updatedAt: number | null;
  readonly isDeleted: boolean;
}

/** Returns what a lease's holder asked to be done with the servers of a reservation when it ends. */
export function beforeEndOf(
  lease: BlazarLease | null | undefined,
  reservation: string,
): 'snapshot' | undefined {
  const wording = lease?.wordings.find(({ id }) => id === reservation);
  return wording?.beforeEnd === 'snapshot' ? 'snapshot' : undefined;
}

/** The fields of a provider that only the Blazar API uses. */
export interface BlazarProvider {
  /** The id that the host had in Blazar. */
  readonly hostId?: string;
  /** The addresses that were added as floating IPs. */
  readonly addresses?: readonly {
    readonly address: string;
    readonly subnetId: string | null;
    readonly createdAt: number;
  }[];
}

/**
 * Says whether the Blazar API lists a label among the hosts' properties. A label that has no such record is
 * listed.
 */
export interface HostProperty {
  readonly name: string;
  readonly version: number;
  readonly isPrivate: boolean;
  readonly createdAt: number;
  readonly updatedAt: number | null;
}
