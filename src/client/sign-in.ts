import type {
  DeviceCodeReply,
  DeviceProgressReply,
  NewLinkReply,
  SessionReply,
} from '../model/wire/credentials.ts';
import { type ClientOptions, OWN_PAGE, Transport } from './transport.ts';
import type { Me } from './types.ts';

interface BrowserSession {
  get(): Promise<SessionReply>;
  /** Signs in with a token, or with the secret of a sign-in link. */
  begin(secret: string): Promise<void>;
  end(): Promise<void>;
  /** Asks for a sign-in link by mail. The answer is the same whether or not anyone has the address. */
  mailLink(email: string): Promise<void>;
  /** Returns the caller that a sign-in link is for, without using the link up. */
  holderOfLink(secret: string): Promise<Me>;
}

/** Manages the session of the site's own web page. The session is in a cookie that scripts cannot read. */
export function browserSession(options: Omit<ClientOptions, 'token'>): BrowserSession {
  const bearing = (token: string | null): Transport => new Transport({ ...options, token }, '/auth');
  return {
    get: () => bearing(null).json('GET', '/session'),
    async begin(secret) {
      await bearing(secret).send('POST', '/session', { headers: OWN_PAGE });
    },
    async end() {
      await bearing(null).send('POST', '/logout', {});
    },
    async mailLink(email) {
      await bearing(null).send('POST', '/mail', { body: { email } });
    },
    holderOfLink: async (secret) => bearing(secret).json('GET', '/link'),
  };
}

/** Makes a link that signs a browser in, once, as the holder of the token. */
export async function signInLink(options: ClientOptions): Promise<{ url: string; expires: string }> {
  const transport = new Transport(options, '/auth');
  const { secret, expires } = await transport.json<NewLinkReply>('POST', '/link');
  return { url: `${transport.url}/#${secret}`, expires };
}

export interface DeviceFlow {
  /** Starts the flow. It is refused as `not-found` if the server does not offer it. */
  begin(): Promise<DeviceCodeReply>;
  poll(deviceCode: string): Promise<DeviceProgressReply>;
}

/** Gets a token by way of the site's identity provider. */
export function deviceFlow(options: Omit<ClientOptions, 'token'>): DeviceFlow {
  const transport = new Transport({ ...options, token: '' }, '/auth');
  return {
    begin: () => transport.json('POST', '/device'),
    poll: (deviceCode) => transport.json('POST', '/device/token', { body: { deviceCode } }),
  };
}
