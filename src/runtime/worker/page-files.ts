import { page } from 'leasehold:files';

/** There is no `NAME.gz`, since Cloudflare compresses replies by itself. */
export async function pageFile(name: string): Promise<Uint8Array | undefined> {
  return Object.hasOwn(page, name) ? new TextEncoder().encode(page[name]) : undefined;
}
