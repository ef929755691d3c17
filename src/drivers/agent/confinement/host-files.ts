/**
 * The files that confinement needs on a host with systemd. They hold before the agent has started, so a host
 * fails closed after a reboot. `leasehold agent install --enforce` writes them.
 */
import { CONFINEMENT_FILE } from '../../../model/host-commands.ts';

export interface HostFile {
  readonly path: string;
  readonly text: string;
}

const UNITS = '/etc/systemd/system';
const DROP_IN = '10-leasehold.conf';
const HEADER = '# Written by "leasehold agent install".';

/** This drop-in applies to the slice of every account. */
export const DEFAULT_SLICE_FILE = CONFINEMENT_FILE;

/**
 * The devices that every account may open, besides terminals and /dev/null and its kin. Their own permissions
 * still apply. None of them gives the use of a GPU. The class `misc` has FUSE, KVM, TUN and RDMA's manager.
 */
export const COMMON_DEVICES: readonly string[] = ['char-misc', 'char-tty', 'char-infiniband_verbs'];

/**
 * The properties that open every device again. An empty list would not do: systemd then leaves the old filter
 * on a slice that is in use.
 */
export const ALL_DEVICES: readonly string[] = [
  'DevicePolicy=auto',
  'DeviceAllow=char-* rwm',
  'DeviceAllow=block-* rwm',
];

/** What an account with no lease may use: enough to edit files and to fetch results. */
export const VISITOR = { cpuPercent: 100, memoryBytes: 2 * 2 ** 30 } as const;

/** The names of sshd's unit on Debian and on Red Hat, as a daemon and with one instance for each connection. */
const SSH_UNITS = ['ssh.service', 'ssh@.service', 'sshd.service', 'sshd@.service'];

function file(path: string, ...lines: string[]): HostFile {
  return { path, text: `${[HEADER, ...lines].join('\n')}\n` };
}

/** Frees one account. Systemd reads this file after the default drop-in, and after those that a site adds. */
export function exemptionFile(uid: number): HostFile {
  return file(
    `${UNITS}/user-${uid}.slice.d/40-leasehold.conf`,
    '# This account is exempt from confinement.',
    '[Slice]',
    ...ALL_DEVICES,
    'CPUQuota=',
    'MemoryMax=infinity',
  );
}

/**
 * Returns the files to write. Root is always exempt. They take effect after `systemctl daemon-reload`, and
 * logind's after `systemctl restart systemd-logind`, which closes no login.
 */
export function confinementFiles(exemptUids: readonly number[]): HostFile[] {
  // The exemptions come first, so that an administrator is never confined by a list that is half written.
  return [
    ...[...new Set([0, ...exemptUids])].map(exemptionFile),
    file(
      DEFAULT_SLICE_FILE,
      '# An account reaches no GPU, and little else, until the agent gives it what it has leased.',
      '[Slice]',
      'DevicePolicy=closed',
      ...COMMON_DEVICES.map((device) => `DeviceAllow=${device} rw`),
      `CPUQuota=${VISITOR.cpuPercent}%`,
      `MemoryMax=${VISITOR.memoryBytes}`,
    ),
    ...SSH_UNITS.map((unit) =>
      file(
        `${UNITS}/${unit}.d/${DROP_IN}`,
        '# A login stays in this unit if pam_systemd fails, as it can under load. It must reach no GPU from here.',
        '[Service]',
        'DevicePolicy=closed',
      ),
    ),
    file(
      `/etc/systemd/logind.conf.d/${DROP_IN}`,
      '# A job is not a login, so logind would delete its files in /dev/shm when its account logs out.',
      '# The agent deletes them instead, once the account has no lease and no process.',
      '[Login]',
      'RemoveIPC=no',
    ),
  ];
}

/** The PAM files of cron and at. Append `PAM_LINES` to those that exist. */
export const PAM_FILES: readonly string[] = ['/etc/pam.d/cron', '/etc/pam.d/crond', '/etc/pam.d/atd'];

/**
 * These lines put a person's scheduled commands into that person's slice. A command that cannot be put there
 * does not run. The commands of system accounts run as before.
 */
export const PAM_LINES: readonly string[] = [
  'session [success=1 default=ignore] pam_succeed_if.so quiet uid < 1000',
  'session required pam_systemd.so',
];
