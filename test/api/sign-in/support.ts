import type { Hono } from 'hono';
import { onTestFinished } from 'vitest';
import { createApp } from '../../../src/api/app.ts';
import { createClient } from '../../../src/client/index.ts';
import { signInSettingsIn } from '../../../src/runtime/settings/sign-in.ts';
import { openCli } from '../../cli/harness.ts';
import { AUDIENCE, CLIENT, nowSeconds, openProvider, SITE_URL } from './provider.ts';

export const DAY = 86_400;

/** A site that trusts a real provider. Its clock starts at the provider's. */
export async function openSite(options?: Parameters<typeof openProvider>[0]) {
  const provider = await openProvider(options);
  const site = await openCli();
  site.clock.now = nowSeconds();
  const settings = signInSettingsIn({
    LEASEHOLD_PUBLIC_URL: SITE_URL,
    LEASEHOLD_OIDC_ISSUER: provider.url,
    LEASEHOLD_OIDC_CLIENT_ID: CLIENT.id,
    LEASEHOLD_OIDC_CLIENT_SECRET: CLIENT.secret,
    LEASEHOLD_OIDC_AUDIENCE: AUDIENCE,
    LEASEHOLD_OIDC_GROUPS: 'cv=vision:member; cv-leads=vision:lead; asr=speech:reader; ops=admin',
  });
  const services = { logger: site.logger, webhookGuard: site.webhooks.guard, version: '1.2.3', ...settings };
  const app = createApp({ ...services, ledger: site.ledger });

  async function anotherProcess() {
    const ledger = await site.reopen();
    onTestFinished(() => ledger.close());
    return createApp({ ...services, ledger });
  }

  const bearing = (token: string) => createClient({ url: SITE_URL, token, fetch: app.request });
  const changeCount = async () => (await site.database.query('select seq from changes')).length;
  return { ...site, app, provider, anotherProcess, bearing, changeCount };
}

/** Keeps cookies by origin, and fills in the provider's forms. */
export function openBrowser(app: Hono) {
  const jars = new Map<string, Map<string, string>>();

  async function request(address: string, init: RequestInit = {}, through = app) {
    const url = new URL(address, SITE_URL);
    const jar = jars.get(url.origin) ?? new Map<string, string>();
    jars.set(url.origin, jar);
    const cookie = [...jar].map((pair) => pair.join('=')).join('; ');
    const sent = { ...init, redirect: 'manual', headers: { ...init.headers, cookie } } as const;
    const response = await (url.origin === SITE_URL ? through.request(url, sent) : fetch(url, sent));
    for (const line of response.headers.getSetCookie()) {
      const [, name = '', value] = /^([^=]+)=([^;]*)/.exec(line) ?? [];
      if (value) jar.set(name, value);
      else jar.delete(name);
    }
    return response;
  }

  /** Goes through the provider's pages as ada. Returns where it sends the browser back to, if it does. */
  async function consent(start: string, extraFields: Record<string, string> = {}) {
    let [url, init] = [start, {} as RequestInit];
    while (!url.startsWith(SITE_URL)) {
      const response = await request(url, init);
      const page = await response.text();
      const action = /<form[^>]* action="([^"]+)"/.exec(page)?.[1];
      const next = response.headers.get('location') ?? action;
      if (next === undefined || page.includes('was interrupted')) return '';
      const hidden = [...page.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g)];
      const fields = Object.fromEntries(hidden.map(([, name, value]) => [name, value]));
      const body = new URLSearchParams({
        ...fields,
        login: 'sub-ada',
        password: 'any',
        ...(fields.confirm && extraFields),
      });
      [url, init] = [new URL(next, url).href, action ? { method: 'POST', body } : {}];
    }
    return url;
  }

  const begin = async (query = '') => (await request(`/auth/login${query}`)).headers.get('location')!;
  const signIn = async (query = '') => request(await consent(await begin(query)));
  return { request, consent, begin, signIn };
}
