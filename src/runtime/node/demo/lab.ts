// The demo's sample lab: its hosts, projects and users.

import type { Client } from '../../../client/client.ts';
import type { NamedProviderRequest, ProjectRequest, UserRequest } from '../../../client/index.ts';

/** The user whom the demo's link and saved login sign in. */
export const VISITOR = 'demo';

function hosts(
  prefix: string,
  count: number,
  rack: string,
  host: Omit<NamedProviderRequest, 'name'>,
): NamedProviderRequest[] {
  return Array.from({ length: count }, (_, index) => ({
    ...host,
    name: `${prefix}-${index + 1}`,
    labels: { ...host.labels, rack },
  }));
}

const CLUSTER: readonly NamedProviderRequest[] = [
  ...hosts('h100', 2, 'r1', {
    resources: { cpu: 96, memory: '1Ti', gpu: 8 },
    labels: { model: 'H100', vram: 80 },
  }),
  ...hosts('a100', 4, 'r1', {
    resources: { cpu: 64, memory: '512Gi', gpu: 8 },
    labels: { model: 'A100', vram: 40 },
  }),
  ...hosts('l40s', 4, 'r2', {
    resources: { cpu: 32, memory: '256Gi', gpu: 4 },
    labels: { model: 'L40S', vram: 48 },
  }),
  ...hosts('cpu', 6, 'r3', { resources: { cpu: 128, memory: '256Gi' } }),
  { name: 'scratch', kind: 'pool', resources: { storage: '200Ti' } },
];

const PROJECTS: Record<string, ProjectRequest> = {
  vision: { limits: [{ maxDuration: '14d', budget: { per: '30d', hours: { gpu: 10_000 } } }] },
  speech: { limits: [{ maxDuration: '7d', concurrent: { gpu: 24 } }] },
  physics: {},
};

const PEOPLE = {
  [VISITOR]: { admin: true, login: 'demo', projects: { vision: 'lead' } },
  postdoc: { login: 'postdoc', projects: { vision: 'member' } },
  student: { login: 'student', projects: { vision: 'member', speech: 'member' } },
  linguist: { login: 'linguist', projects: { speech: 'lead' } },
  physicist: { login: 'physicist', projects: { physics: 'lead' } },
} as const satisfies Record<string, UserRequest>;

export type Person = keyof typeof PEOPLE;

/** A client for each person. */
export type Clients = Readonly<Record<Person, Client>>;

export async function setUpLab(admin: Client): Promise<void> {
  await admin.providers.putMany(CLUSTER);
  await Promise.all(Object.entries(PROJECTS).map(([name, project]) => admin.projects.put(name, project)));
  await Promise.all(Object.entries(PEOPLE).map(([name, user]) => admin.users.put(name, user)));
}

/** Runs `work` with a client for each of the lab's users. Their tokens are revoked afterwards. */
export async function withClients(
  admin: Client,
  clientOf: (token: string) => Client,
  work: (clients: Clients) => Promise<void>,
): Promise<void> {
  const tokens = await Promise.all(Object.keys(PEOPLE).map((user) => admin.tokens.create({ user })));
  try {
    await work(Object.fromEntries(tokens.map(({ user, token = '' }) => [user, clientOf(token)])));
  } finally {
    await Promise.all(tokens.map(({ id }) => admin.tokens.delete(id)));
  }
}
