/** What a reservation was asked for in Blazar's words, where its own fields cannot give them back. */
export interface BlazarWording {
  /** The reservation's id. */
  readonly id: string;
  /** The selector that the expressions became. Once the reservation has another, they are out of date. */
  readonly where: string;
  readonly hypervisorProperties: string;
  /** For a flavor, the flavor as JSON. */
  readonly resourceProperties: string;
  readonly beforeEnd: string;
  readonly isFlavor: boolean;
}

/** What only the Blazar API knows of a lease. */
export interface BlazarLease {
  readonly wordings: readonly BlazarWording[];
  readonly updatedAt: number | null;
  readonly isDeleted: boolean;
}

/** What only the Blazar API knows of a provider. */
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

/** Whether a label is listed among the hosts' properties. One that has no record is. */
export interface HostProperty {
  readonly name: string;
  readonly version: number;
  readonly isPrivate: boolean;
  readonly createdAt: number;
  readonly updatedAt: number | null;
}
