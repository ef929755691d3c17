import { setTimeout as sleep } from 'node:timers/promises';
import { type Layout, PASSWORD, type Service, urlOf } from './layout.ts';

const VERSIONS: Partial<Record<Service, Record<string, string>>> = {
  compute: { 'openstack-api-version': 'compute 2.93' },
  placement: { 'openstack-api-version': 'placement 1.39' },
  baremetal: { 'x-openstack-ironic-api-version': '1.82' },
};

/** Tries until `attempt` gives something truthy without throwing. */
export async function until<T>(attempt: () => Promise<T>, seconds = 180): Promise<NonNullable<T>> {
  const deadline = Date.now() + 1000 * seconds;
  for (;;) {
    let failure = new Error(`This never came true: ${attempt}`);
    const result = await attempt().catch((error) => {
      failure = error;
    });
    if (result) return result;
    if (Date.now() > deadline) throw failure;
    await sleep(300);
  }
}

/** Logs in to the project of the user's name, and returns a caller of the cloud's REST APIs. */
export async function logIn(layout: Layout, name: string) {
  const domain = { id: 'default' };
  const identity = { methods: ['password'], password: { user: { name, domain, password: PASSWORD } } };
  const issued = await fetch(`${urlOf(layout, 'identity')}/auth/tokens?nocatalog`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ auth: { identity, scope: { project: { name, domain } } } }),
  });
  if (!issued.ok) throw new Error(`${name} cannot log in: ${await issued.text()}`);
  const token = issued.headers.get('x-subject-token')!;
  const projectId: string = (await issued.json()).token.project.id;

  /** Returns the status and the parsed body, whatever the status. */
  async function request(service: Service, method: string, path: string, body?: unknown, headers = {}) {
    const response = await fetch(urlOf(layout, service, projectId) + path, {
      method,
      headers: {
        'x-auth-token': token,
        accept: 'application/json',
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...VERSIONS[service],
        ...headers,
      },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    const text = await response.text();
    return { status: response.status, body: /^[[{]/.test(text) ? JSON.parse(text) : text };
  }

  /** Returns the parsed body, and throws on a refusal. */
  async function call(...args: Parameters<typeof request>) {
    const { status, body } = await request(...args);
    if (status >= 400) throw new Error(`${args.slice(0, 3).join(' ')}: ${status} ${JSON.stringify(body)}`);
    return body;
  }

  return { token, projectId, request, call };
}

export type Session = Awaited<ReturnType<typeof logIn>>;
