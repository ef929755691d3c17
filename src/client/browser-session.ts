import type { SessionReply } from '../model/wire/sign-in.ts';
import { type ClientOptions, Transport } from './transport.ts';

export interface BrowserSession {
  get(): Promise<SessionReply>;
  end(): Promise<void>;
}

/** The session cookie of the site's own page, which scripts cannot read. */
export function browserSession(options: Omit<ClientOptions, 'token'>): BrowserSession {
  const transport = new Transport({ ...options, token: null }, '/auth');
  return {
    get: () => transport.json('GET', '/session'),
    async end() {
      await transport.send('POST', '/logout', {});
    },
  };
}
