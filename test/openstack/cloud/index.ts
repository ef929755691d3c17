import { run } from '../../support/processes.ts';
import {
  amqpUrlOf,
  CLOUD_VARIABLE,
  HOSTS,
  PASSWORD,
  REGION,
  readCloud,
  type StartedCloud,
  urlOf,
} from './layout.ts';
import { kill, launch } from './programs.ts';
import { resetCloud } from './reset.ts';
import { logIn, type Session } from './rest.ts';

export { until } from './rest.ts';

/** Returns the running cloud. */
export function useCloud() {
  const cloud = readCloud(process.env[CLOUD_VARIABLE]!);

  /** One user of the cloud, in the project of the same name. */
  function login(name: keyof StartedCloud['projects']) {
    const env = {
      ...Object.fromEntries(
        Object.keys(process.env)
          .filter((key) => /^OS_|_proxy$/i.test(key))
          .map((key) => [key, undefined]),
      ),
      OS_AUTH_URL: urlOf(cloud, 'identity'),
      OS_USERNAME: name,
      OS_PASSWORD: PASSWORD,
      OS_PROJECT_NAME: name,
      OS_USER_DOMAIN_ID: 'default',
      OS_PROJECT_DOMAIN_ID: 'default',
      OS_REGION_NAME: REGION,
    };
    let session: Promise<Session> | undefined;
    const loggedIn = () => (session ??= logIn(cloud, name));
    /** Runs the stock `openstack` command, whatever its exit code. Each run costs a second or two. */
    const tryOpenstack = (...args: string[]) =>
      run(['/usr/bin/openstack', ...args], { env: { ...env, HOME: cloud.folder } });
    return {
      projectId: cloud.projects[name],
      env,
      tryOpenstack,
      /** Runs the stock `openstack` command, and throws if it fails. Output that is JSON is parsed. */
      async openstack(...args: string[]) {
        const { code, out, err } = await tryOpenstack(...args);
        if (code !== 0) throw new Error(`openstack ${args.join(' ')}: ${err}${out}`);
        return args.includes('json') ? JSON.parse(out.slice(out.search(/^[[{]/m))) : out.trim();
      },
      request: (async (...args) => (await loggedIn()).request(...args)) as Session['request'],
      call: (async (...args) => (await loggedIn()).call(...args)) as Session['call'],
    };
  }

  return {
    ...cloud,
    hosts: HOSTS,
    amqpUrl: amqpUrlOf(cloud),
    admin: login('admin'),
    login,
    /** Removes all that earlier tests made. Call it before a file's tests, while no driver runs. */
    reset: async () => resetCloud(cloud, await logIn(cloud, 'admin')),
    /** Kills a program, such as `nova-api` or `fake1`, and starts it again. It does not wait until that answers. */
    async restart(name: string) {
      await kill(cloud.folder, name);
      void launch(cloud, name);
    },
  };
}

export type Cloud = ReturnType<typeof useCloud>;
export type CloudUser = ReturnType<Cloud['login']>;
