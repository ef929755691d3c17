// The little that the Worker uses of Cloudflare's own API. Its full declarations cannot share a program with Node's.
declare module 'cloudflare:workers' {
  export interface AlarmStorage {
    setAlarm(timeMs: number, options: { allowUnconfirmed: boolean }): Promise<void>;
  }

  export class DurableObject<Bindings> {
    protected readonly ctx: { readonly storage: AlarmStorage };
    protected readonly env: Bindings;
  }
}

/** Written by scripts/build-worker.mjs. */
declare module 'leasehold:files' {
  export const migrations: readonly import('../../ledger/migrate.ts').Migration[];
  /** Each file's text, by name. */
  export const page: Readonly<Record<string, string>>;
}
