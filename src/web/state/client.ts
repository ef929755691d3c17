import { browserSession } from '../../client/browser-session.ts';
import { createClient } from '../../client/index.ts';
import { Store } from './store.ts';

/** The folder that the page came from, so that a site may sit behind a path prefix. */
export const SITE_URL = new URL('.', location.href).href.replace(/\/$/, '');

/** Counts the replies that did not accept the session. */
export const rejections = new Store(0);

export const client = createClient({
  url: SITE_URL,
  token: null,
  async fetch(url, init) {
    const response = await fetch(url, init);
    if (response.status === 401) rejections.set(rejections.value + 1);
    return response;
  },
});

export const cookie = browserSession({ url: SITE_URL });
