import type { Context, Hono } from 'hono';
import { INVITE_PAGE } from '../model/credentials.ts';
import { INSTALL_SCRIPT } from '../model/host-commands.ts';
import type { Services } from './services.ts';

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "form-action 'none'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

const HEADERS = {
  'content-security-policy': POLICY,
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  vary: 'accept-encoding',
};

const TYPES: Readonly<Record<string, string>> = {
  html: 'text/html',
  js: 'text/javascript',
  mjs: 'text/javascript',
  css: 'text/css',
  svg: 'image/svg+xml',
};

const ASSET = /^[\w-]+\.(?:js|css|svg)$/;
const TAKES_GZIP = /\bgzip\b(?!\s*;\s*q=0(?:\.0*)?\s*(?:,|$))/i;
/** An asset's name changes with its content, so browsers may cache it for ever. */
const FOREVER = 'public, max-age=31536000, immutable';

/**
 * Serves the web page at `/` and at invites' links. If the runtime has no page, those paths lead to the API
 * reference. It also serves the two files that set up a host, which hold no secret.
 */
export function addPage(app: Hono, { pageFile }: Services): void {
  async function send(c: Context, name: string, caching: string): Promise<Response | undefined> {
    const packed = TAKES_GZIP.test(c.req.header('accept-encoding') ?? '')
      ? await pageFile?.(`${name}.gz`)
      : undefined;
    const bytes = packed ?? (await pageFile?.(name));
    if (!bytes) return undefined;
    return c.body(bytes as Uint8Array<ArrayBuffer>, 200, {
      ...HEADERS,
      ...(packed && { 'content-encoding': 'gzip' }),
      'content-type': `${TYPES[name.slice(name.lastIndexOf('.') + 1)]}; charset=utf-8`,
      'cache-control': caching,
    });
  }

  app.on(
    'GET',
    ['/', INVITE_PAGE],
    async (c) => (await send(c, 'index.html', 'no-cache')) ?? c.redirect('docs'),
  );
  app.get('/agent.sh', (c) => c.text(INSTALL_SCRIPT, 200, { 'cache-control': 'no-cache' }));
  app.get('/agent.mjs', async (c) => (await send(c, 'agent.mjs', 'no-cache')) ?? c.notFound());
  app.get('/assets/:name', async (c) => {
    const name = c.req.param('name');
    return (ASSET.test(name) && (await send(c, `assets/${name}`, FOREVER))) || c.notFound();
  });
}
