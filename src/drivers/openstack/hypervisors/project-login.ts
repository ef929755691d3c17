import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writePrivately } from '../../../terminal/files.ts';
import type { Pass } from '../../loop/backend.ts';
import type { CloudContext } from '../resource-kind.ts';
import type { Cloud } from '../rest/cloud.ts';
import { hasStatus } from '../rest/service.ts';

interface User {
  readonly id: string;
  readonly description?: string;
}

/** Keystone's rules for people's passwords would lock a program out. */
const USER_OPTIONS = {
  ignore_change_password_upon_first_use: true,
  ignore_password_expiry: true,
  ignore_lockout_failure_attempts: true,
};

/**
 * Signs in to a job's project. A server belongs to the project of the token that boots it, and an application
 * credential cannot change its project. So the driver keeps a user of its own, and makes it a member where needed.
 */
export class ProjectLogins {
  private readonly cloud: Cloud;
  private readonly name: string;
  private readonly mark: string;
  private readonly passwordFile: string;
  private readonly logins = new Map<string, Cloud>();
  private signingIn: Promise<unknown> = Promise.resolve();

  constructor({ cloud, pool, stateDir }: CloudContext) {
    this.cloud = cloud;
    this.name = `leasehold-jobs-${pool}`;
    this.mark = `Boots the jobs of Leasehold’s pool ${pool}`;
    this.passwordFile = join(stateDir, 'job-user-password');
  }

  /** Returns the cloud as a member of a project sees it. Only one login is set up at a time, as all share the user. */
  signIn(act: Pass['act'], project: string): Promise<Cloud> {
    const login = this.signingIn.then(() => this.logins.get(project) ?? this.setUp(act, project));
    this.signingIn = login.catch(() => {});
    return login;
  }

  /** Makes the next `signIn` set the login up again. */
  forget(project: string): void {
    this.logins.delete(project);
  }

  async remove(act: Pass['act']): Promise<void> {
    const user = await this.findUser();
    if (user?.description === this.mark)
      await act(`delete the user ${this.name}`, () => this.cloud.identity.delete(`/users/${user.id}`));
  }

  private async domain(): Promise<string> {
    return (await this.cloud.whoAmI()).project?.domain.id ?? 'default';
  }

  private async findUser(): Promise<User | undefined> {
    const query = { name: this.name, domain_id: await this.domain() };
    return (await this.cloud.identity.list<User>('/users', 'users', query))[0];
  }

  /** A new password revokes the user's tokens, with which Nova may still be working. So it is kept across restarts. */
  private async password(): Promise<string> {
    const saved = await readFile(this.passwordFile, 'utf8').catch(() => '');
    if (saved !== '') return saved;
    const password = `${randomBytes(24).toString('base64url')}-Aa1`;
    await writePrivately(this.passwordFile, password);
    return password;
  }

  private async setUp(act: Pass['act'], project: string): Promise<Cloud> {
    const { identity } = this.cloud;
    const password = await this.password();
    const fields = { password, enabled: true, options: USER_OPTIONS };
    const create = async (): Promise<User> => {
      const user = { ...fields, name: this.name, description: this.mark, domain_id: await this.domain() };
      return (await identity.post<{ user: User }>('/users', { user })).user;
    };
    const user = (await this.findUser()) ?? (await act(`create the user ${this.name}`, create));
    if (user?.description !== this.mark)
      throw new Error(`The user ${this.name} is not the driver’s; rename it`);
    const [role] = await identity.list<{ id: string }>('/roles', 'roles', { name: 'member' });
    if (!role) throw new Error('Keystone has no role "member"; create it');
    await act(`make ${this.name} a member of ${project}`, () =>
      identity.put(`/projects/${encodeURIComponent(project)}/users/${user.id}/roles/${role.id}`),
    );
    const login = this.cloud.withLogin({
      identity: { methods: ['password'], password: { user: { id: user.id, password } } },
      scope: { project: { id: project } },
    });
    await login.whoAmI().catch(async (error: unknown) => {
      if (!hasStatus(error, 401)) throw error;
      await act(`reset the password of ${this.name}`, () =>
        identity.patch(`/users/${user.id}`, { user: fields }),
      );
      this.logins.clear();
      await login.whoAmI();
    });
    this.logins.set(project, login);
    return login;
  }
}
