/**
 * Puts SSH logins under the agent. Sshd gets one more file of keys, and PAM's account step decides who may come
 * in. How people prove who they are stays the site's own affair: its second factor, certificates and key sources
 * are not touched.
 */
import { existsSync, readdirSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { quote } from '../../../model/values/quoting.ts';
import { usageFailure } from '../../../terminal/failure.ts';
import {
  hasProgram,
  runSystem,
  type SystemChange,
  succeeds,
  textOf,
  withBlock,
  withoutBlock,
} from '../../../terminal/system-change.ts';
import { loginFilesIn } from '../access/login-files.ts';
import { EXEMPT_GROUP, type Exemptions, FIRST_PERSONAL_UID, RESERVED_UIDS } from '../accounts.ts';
import { STATE_DIR } from './service.ts';

const SSHD_CONFIG = '/etc/ssh/sshd_config';
const SSHD_DROP_INS = '/etc/ssh/sshd_config.d';
const SSHD_DROP_IN = `${SSHD_DROP_INS}/leasehold.conf`;
const PAM_FILE = '/etc/pam.d/sshd';
const REFUSAL_FILE = '/etc/leasehold/refusal.txt';
const PAM_MODULES = ['pam_succeed_if.so', 'pam_listfile.so', 'pam_echo.so', 'pam_deny.so'];
const KEYS_FILE = `${loginFilesIn(STATE_DIR).keys}/%u`;

/** Returns the lines for sshd. `siteFiles` is the site's own `AuthorizedKeysFile`. */
export function sshdLines(siteFiles: string): string[] {
  return [
    "# Adds the keys of a lease's holder to this site's own. If you change the site's AuthorizedKeysFile,",
    '# change this copy of it too.',
    `Match User *,!root Group *,!${EXEMPT_GROUP}`,
    `    AuthorizedKeysFile ${siteFiles === 'none' ? '' : `${siteFiles} `}${KEYS_FILE}`,
  ];
}

function pamWord(name: string): string {
  if (/[[\]#:\\\p{Cc}]/u.test(name))
    throw usageFailure(
      `PAM cannot name ${quote(name)}; add its accounts to the group ${EXEMPT_GROUP} instead`,
    );
  return name.includes(' ') ? `[${name}]` : name;
}

/**
 * Returns the lines for PAM. Each test that passes jumps over the refusal to the site's own rules, which still
 * apply. Exempt accounts are tested first, so they depend on no file of the agent's.
 */
export function pamLines({ users, groups }: Pick<Exemptions, 'users' | 'groups'>): string[] {
  const { admitted, observing } = loginFilesIn(STATE_DIR);
  const tests = [
    `pam_succeed_if.so quiet uid < ${FIRST_PERSONAL_UID}`,
    // No lease admits these, since they are exempt. A directory may still give such a uid to a person.
    `pam_succeed_if.so quiet uid >= ${RESERVED_UIDS.from} uid <= ${RESERVED_UIDS.to}`,
    ...groups.map((group) => `pam_succeed_if.so quiet user ingroup ${pamWord(group)}`),
    ...users.map((user) => `pam_succeed_if.so quiet user = ${pamWord(user)}`),
    // An empty list of denied accounts passes everyone, and a missing one passes nobody.
    `pam_listfile.so quiet onerr=fail item=user sense=deny file=${observing}`,
    `pam_listfile.so quiet onerr=fail item=user sense=allow file=${admitted}`,
  ];
  return [
    ...tests.map((test, index) => `account [success=${tests.length - index + 1} default=ignore] ${test}`),
    `account optional pam_echo.so file=${REFUSAL_FILE}`,
    'account requisite pam_deny.so',
  ];
}

/** Returns the settings that sshd would use: the global ones, or those for one account. */
async function sshdSettings(account?: string): Promise<Map<string, string>> {
  // An sshd that a socket starts has no such folder while nobody is logged in, and then tests nothing.
  await mkdir('/run/sshd', { recursive: true, mode: 0o755 });
  const match = account ? ['-C', `user=${account},host=localhost,addr=127.0.0.1`] : [];
  const lines = (await runSystem('sshd', '-T', ...match)).matchAll(/^(\S+) (.*)$/gm);
  return new Map([...lines].map(([, name = '', value = '']) => [name, value]));
}

export function hasPamModule(name: string): boolean {
  const libraries = ['/lib', '/lib64', '/usr/lib', '/usr/lib64'].filter((folder) => existsSync(folder));
  const multiarch = libraries.flatMap((folder) =>
    readdirSync(folder).flatMap((each) => (each.includes('-linux-') ? `${folder}/${each}` : [])),
  );
  return [...libraries, ...multiarch].some((folder) => existsSync(`${folder}/security/${name}`));
}

function requirePam(settings: ReadonlyMap<string, string>): void {
  if (settings.get('usepam') !== 'yes' || !existsSync(PAM_FILE))
    throw usageFailure(
      `--enforce keeps people out through PAM, which this sshd does not use; set "UsePAM yes" in ${SSHD_CONFIG}, and check that ${PAM_FILE} exists`,
    );
  const missing = PAM_MODULES.filter((name) => !hasPamModule(name));
  if (missing.length > 0)
    throw usageFailure(`--enforce needs ${missing.join(' and ')}; install PAM's standard modules`);
}

/** Returns the text of the site's own files for sshd, by path. */
async function siteSshdFiles(): Promise<Map<string, string>> {
  const dropIns = existsSync(SSHD_DROP_INS) ? readdirSync(SSHD_DROP_INS) : [];
  const paths = dropIns.filter((name) => name.endsWith('.conf')).map((name) => `${SSHD_DROP_INS}/${name}`);
  const files = new Map<string, string>();
  for (const path of [SSHD_CONFIG, ...paths])
    if (path !== SSHD_DROP_IN) files.set(path, withoutBlock((await textOf(path)) ?? ''));
  return files;
}

export interface LoginPlan {
  readonly sshd: readonly string[];
  /** Whether the lines go into a file of their own. Otherwise they go at the end of sshd_config. */
  readonly isDropIn: boolean;
  /** Null while the agent only observes. */
  readonly pam: readonly string[] | null;
  readonly notes: readonly string[];
}

/** Works out the changes, or refuses if sshd cannot take them. Returns null on a host without sshd. */
export async function planLogins(isEnforcing: boolean, exemptions: Exemptions): Promise<LoginPlan | null> {
  if (!hasProgram('sshd') || !existsSync(SSHD_CONFIG)) return null;
  const settings = await sshdSettings().catch(({ message }: Error) => {
    throw usageFailure(`Sshd refuses its present settings, so mend them first: ${message}`);
  });
  if (isEnforcing) requirePam(settings);
  const files = await siteSshdFiles();
  const pathsWith = (pattern: RegExp): string[] =>
    [...files].flatMap(([path, text]) => (pattern.test(text) ? path : []));
  const [byHand] = pathsWith(/^\s*AuthorizedKeysCommand\s.*leasehold-keys/im);
  if (byHand)
    throw usageFailure(`${byHand} has a Match block that runs leasehold-keys; remove it, and install again`);
  // The first Match block that sets a keyword wins, so ours must come after any such block of the site's.
  const matching = pathsWith(/^\s*Match\s.*^\s*AuthorizedKeysFile\b/ims);
  const includes = /^\s*Include\s+(\/etc\/ssh\/)?sshd_config\.d\/\*\.conf\s*$/im;
  const notes = matching.map(
    (path) =>
      `A Match block in ${path} sets AuthorizedKeysFile. For its accounts' Leasehold keys to work, add ${KEYS_FILE} there.`,
  );
  if (settings.get('pubkeyauthentication') === 'no')
    notes.push('This sshd takes no keys, so holders log in as they did before.');
  return {
    sshd: sshdLines(settings.get('authorizedkeysfile') ?? 'none'),
    isDropIn: matching.length === 0 && includes.test(files.get(SSHD_CONFIG) ?? ''),
    pam: isEnforcing ? pamLines(exemptions) : null,
    notes,
  };
}

/** Finds sshd's unit, which Debian and Red Hat name differently. An sshd that is not running needs no reload. */
async function runningSshdUnit(): Promise<string | undefined> {
  for (const unit of ['ssh.service', 'sshd.service'])
    if (await succeeds('systemctl', 'is-active', '--quiet', unit)) return unit;
  return undefined;
}

async function setSshd(change: SystemChange, plan: LoginPlan | null): Promise<void> {
  const unit = await runningSshdUnit();
  let isReloaded = false;
  change.onUndo(async () => isReloaded && unit && runSystem('systemctl', 'reload', unit));
  const changed = [
    await change.setFile(SSHD_DROP_IN, plan?.isDropIn ? withBlock('', plan.sshd, 'last') : null),
    await change.editFile(SSHD_CONFIG, (text) =>
      plan && !plan.isDropIn ? withBlock(text, plan.sshd, 'last') : withoutBlock(text),
    ),
  ].includes(true);
  if (plan || changed) await change.check('sshd accepts its settings', () => sshdSettings());
  if (!changed || !unit) return;
  isReloaded = true;
  await change.run('systemctl', 'reload', unit);
}

async function setPam(change: SystemChange, lines: readonly string[] | null, url: string): Promise<void> {
  const refusal = `You hold no lease on this host now. Book one at ${url.replaceAll('%', '%%')}, or borrow with "leasehold shell".\n`;
  if (lines) await change.setFile(REFUSAL_FILE, refusal);
  // The lines go first, because a "sufficient" rule of the site's would end the step before them.
  await change.editFile(PAM_FILE, (text) => (lines ? withBlock(text, lines, 'first') : withoutBlock(text)));
  if (!lines) await change.setFile(REFUSAL_FILE, null);
}

export async function installLogins(change: SystemChange, plan: LoginPlan, url: string): Promise<void> {
  await setSshd(change, plan);
  await change.check('sshd reads the keys of holders, beside the site’s own', async () => {
    const files = (await sshdSettings('nobody')).get('authorizedkeysfile');
    if (!files?.includes(KEYS_FILE) && plan.notes.length === 0)
      throw new Error(`Sshd reads keys only from ${files}; add ${KEYS_FILE} to the setting that says so`);
  });
  await setPam(change, plan.pam, url);
}

export async function uninstallLogins(change: SystemChange): Promise<void> {
  await setPam(change, null, '');
  await setSshd(change, null);
}
