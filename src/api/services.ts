import type { Transport } from '../delivery/mail/sender.ts';
import type { Range } from '../delivery/webhooks/addresses.ts';
import type { Guard } from '../delivery/webhooks/guard.ts';
import type { Finding } from '../ledger/audit/audit.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Logger } from '../ledger/logger.ts';
import type { MetricFamily } from './prometheus.ts';
import type { ProviderChanges } from './provider-changes.ts';
import type { OidcSettings } from './sign-in/settings.ts';

/** The administrator's tasks that read the whole database. */
export interface AdminTasks {
  /** Returns a gzipped backup once its snapshot is taken. Read the stream to its end, or cancel it. */
  backup(): Promise<ReadableStream<Uint8Array>>;
  check(): Promise<Finding[]>;
}

/** What the runtime hands to the API. */
export interface Services {
  readonly ledger: Ledger;
  readonly logger: Logger;
  readonly webhookGuard: Guard;
  /** An administrator's token that is not stored. */
  readonly adminToken?: string | undefined;
  /** Where browsers reach the site, with no slash at the end. */
  readonly publicUrl?: string | undefined;
  /** Sends one message at once, if the site has mail. */
  readonly sendMail?: Transport | undefined;
  /** How long a sign-in lasts. */
  readonly sessionSeconds?: number | undefined;
  /**
   * Returns the address at the other end of a request's connection. `bindings` is what the runtime passes to
   * `fetch` beside the request.
   */
  readonly peerOf?: ((bindings: unknown) => string | undefined) | undefined;
  /** The proxies whose `X-Forwarded-For` is believed. */
  readonly trustedProxies?: readonly Range[] | undefined;
  /** The clock of the rate limits, which must never go back. The default is the process's own. */
  readonly steadySeconds?: (() => number) | undefined;
  /** The site's identity provider. It needs `publicUrl`. */
  readonly oidc?: OidcSettings | undefined;
  /**
   * Returns a file of the built web page, such as `index.html`. A runtime that does not compress replies
   * itself may also offer `NAME.gz`.
   */
  readonly pageFile?: ((name: string) => Promise<Uint8Array | undefined>) | undefined;
  readonly adminTasks: AdminTasks;
  /** Returns the ids of the Keystone projects that map to a project. */
  readonly keystoneIdsOf?: ((project: string) => string[]) | undefined;
  /** Returns the metrics that the runtime adds to `/metrics`. */
  readonly processMetrics?: (() => MetricFamily[]) | undefined;
  /** When each driver last called. The app keeps it in memory, so that an idle site writes nothing. */
  readonly driversHeardAt?: ReadonlyMap<string, number>;
  /** When each driver's providers last changed. The app keeps it in memory too. */
  readonly providerChanges?: ProviderChanges;
  readonly version: string;
  /** Once this is aborted, event streams end and `/readyz` answers 503. */
  readonly shutdown?: AbortSignal | undefined;
}
