import { Agent, fetch as fetchWithAgent } from 'undici';
import type { Credentials, TlsSettings } from './credentials.ts';
import { call, hasStatus, Service } from './service.ts';

interface ServiceSpec {
  readonly name: string;
  /** The types under which catalogs list it. */
  readonly types: readonly string[];
  /** The last part of its address, which some catalogs leave out. */
  readonly version?: string;
  readonly headers?: Readonly<Record<string, string>>;
}

/** The microversions are those of the Zed release. */
const SERVICES = {
  identity: { name: 'Keystone', types: ['identity'], version: 'v3' },
  compute: { name: 'Nova', types: ['compute'], headers: { 'OpenStack-API-Version': 'compute 2.93' } },
  placement: {
    name: 'Placement',
    types: ['placement'],
    headers: { 'OpenStack-API-Version': 'placement 1.39' },
  },
  image: { name: 'Glance', types: ['image'], version: 'v2' },
  network: { name: 'Neutron', types: ['network'], version: 'v2.0' },
  volume: { name: 'Cinder', types: ['block-storage', 'volumev3', 'block-store'] },
  baremetal: {
    name: 'Ironic',
    types: ['baremetal'],
    version: 'v1',
    headers: { 'X-OpenStack-Ironic-API-Version': '1.82' },
  },
} as const satisfies Record<string, ServiceSpec>;

export type ServiceType = keyof typeof SERVICES;

const GLANCE_PATCH = { 'Content-Type': 'application/openstack-images-v2.1-json-patch' };
/** A token is replaced once this share of its life has passed. */
const RENEW_AFTER = 0.8;

interface CatalogEntry {
  readonly type: string;
  readonly endpoints: readonly { interface: string; region_id?: string | null; url: string }[];
}

/** What Keystone says of a token. */
export interface TokenInfo {
  readonly issued_at: string;
  readonly expires_at: string;
  readonly user: { readonly id: string; readonly name: string };
  readonly project?: { readonly id: string; readonly name: string; readonly domain: { readonly id: string } };
  readonly roles?: readonly { readonly name: string }[];
  readonly catalog?: readonly CatalogEntry[];
}

interface Token {
  readonly secret: string;
  readonly info: TokenInfo;
  readonly renewAt: number;
}

/** Returns a `fetch` for a cloud's certificates. Node's own cannot be given any. */
export function fetchWith(tls: TlsSettings, usual: typeof fetch): typeof fetch {
  if (tls.rejectUnauthorized && tls.ca === undefined && tls.cert === undefined) return usual;
  const dispatcher = new Agent({ connect: tls });
  const send = (url: string, init: object): unknown => fetchWithAgent(url, { ...init, dispatcher });
  return send as typeof fetch;
}

/** An OpenStack cloud, as one login sees it. It signs in at the first call, and again when its token runs out. */
export class Cloud {
  readonly identity = this.service('identity');
  readonly compute = this.service('compute');
  readonly placement = this.service('placement');
  readonly image = this.service('image');
  readonly network = this.service('network');
  readonly volume = this.service('volume');
  readonly baremetal = this.service('baremetal');
  private readonly credentials: Credentials;
  private readonly send: typeof fetch;
  private readonly now: () => number;
  private token: Token | undefined;
  private signingIn: Promise<Token> | undefined;

  /** `now` returns seconds. */
  constructor(credentials: Credentials, send: typeof fetch, now = (): number => Date.now() / 1000) {
    this.credentials = credentials;
    this.send = send;
    this.now = now;
  }

  /** Returns the same cloud under another login. `auth` is that of a request for a token. */
  withLogin(auth: object): Cloud {
    return new Cloud({ ...this.credentials, auth }, this.send, this.now);
  }

  async whoAmI(): Promise<TokenInfo> {
    return (await this.currentToken()).info;
  }

  /** Whether the cloud has a service. The catalog is read again with each new token. */
  async has(type: ServiceType): Promise<boolean> {
    return this.addressOf(type, await this.whoAmI()) !== undefined;
  }

  /** Returns Nova at another microversion. */
  computeAt(version: string): Service {
    return this.service('compute', { 'OpenStack-API-Version': `compute ${version}` });
  }

  private service(type: ServiceType, otherVersion?: ServiceSpec['headers']): Service {
    const { name, headers: versioned }: ServiceSpec = SERVICES[type];
    const attempt = async (token: Token, method: string, path: string, body: unknown): Promise<unknown> => {
      const address = this.addressOf(type, token.info);
      if (address === undefined) {
        const { region, interface: side } = this.credentials;
        throw new Error(
          `The catalog has no ${side} endpoint of ${name}${region ? ` in ${region}` : ''}; check the login’s interface and region_name`,
        );
      }
      const patching = type === 'image' && method === 'PATCH' ? GLANCE_PATCH : {};
      const headers = { ...versioned, ...otherVersion, ...patching, 'X-Auth-Token': token.secret };
      return (await call(this.send, { service: name, method, url: address + path, headers, body })).body;
    };
    return new Service(async (method, path, body) => {
      const token = await this.currentToken();
      return attempt(token, method, path, body).catch(async (error: unknown) => {
        if (!hasStatus(error, 401)) throw error;
        if (this.token === token) this.token = undefined;
        return attempt(await this.currentToken(), method, path, body);
      });
    });
  }

  private addressOf(type: ServiceType, { catalog = [] }: TokenInfo): string | undefined {
    const { types, version }: ServiceSpec = SERVICES[type];
    const { endpoints, region, interface: side, authUrl } = this.credentials;
    const listed = types
      .flatMap((each) => catalog.filter((entry) => entry.type === each))
      .flatMap((entry) => entry.endpoints)
      .filter((each) => each.interface === side && (region === undefined || each.region_id === region));
    const regions = new Set(listed.map(({ region_id }) => region_id));
    const chosen =
      types.map((each) => endpoints.get(each)).find(Boolean) ?? (type === 'identity' ? authUrl : undefined);
    if (chosen === undefined && regions.size > 1)
      throw new Error(`The cloud has the regions ${[...regions].join(', ')}; give the login a region_name`);
    const address = (chosen ?? listed[0]?.url)?.replace(/\/+$/, '');
    return address && version && !address.endsWith(`/${version}`) ? `${address}/${version}` : address;
  }

  private async currentToken(): Promise<Token> {
    if (this.token && this.now() < this.token.renewAt) return this.token;
    this.signingIn ??= this.signIn().finally(() => {
      this.signingIn = undefined;
    });
    return this.signingIn;
  }

  private async signIn(): Promise<Token> {
    const { authUrl, auth } = this.credentials;
    const url = `${authUrl}/auth/tokens`;
    const { headers, body } = await call(this.send, {
      service: 'Keystone',
      method: 'POST',
      url,
      body: { auth },
    });
    const secret = headers.get('X-Subject-Token');
    const info = (body as { token?: TokenInfo } | undefined)?.token;
    if (!secret || !info) throw new Error(`${authUrl} gave no token; check that it is Keystone’s address`);
    // The life is measured on Keystone's clock alone, so this machine's clock may be wrong.
    const lifeSeconds = (Date.parse(info.expires_at) - Date.parse(info.issued_at)) / 1000;
    this.token = { secret, info, renewAt: this.now() + RENEW_AFTER * lifeSeconds };
    return this.token;
  }
}
