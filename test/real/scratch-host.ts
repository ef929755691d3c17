// A host that an install may change: a mount namespace with a copy of /etc, a real sshd and real PAM. It has no
// systemd, so a script plays systemctl and journalctl. test/host runs the install under the real ones.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { listProcesses, signalProcess } from '../../src/drivers/agent/processes.ts';
import { freePort } from '../support/ports.ts';
import { ROOT, run } from '../support/processes.ts';
import { scratchFolder } from '../support/scratch.ts';
import { makeKey } from './sshd.ts';

const SYSTEMCTL = `#!/bin/sh
for last; do :; done
unit=/etc/systemd/system/$last pid=/run/$last.pid
stop() { [ ! -f $pid ] || { kill "$(cat $pid)"; rm $pid; sleep 0.5; }; }
case "$*" in
  'reload ssh.service') kill -HUP "$(cat /run/sshd.pid)"; sleep 0.5 ;;
  is-enabled*) [ -f $unit ] ;;
  disable*) stop ;;
  restart*)
    stop; set -a; STATE_DIRECTORY=/var/lib/leasehold-agent
    eval "$(sed -n 's/^Environment=//p; s/^EnvironmentFile=/. /p' $unit)"
    eval "$(sed -n 's/^ExecStart=//p' $unit) >/run/service.log 2>&1 &"; echo $! >$pid ;;
esac`;

/** Any failure ends the script before "ready", so no command ever runs with the machine's own /etc. */
const PREPARE = String.raw`
cp -a /etc "$1/etc"; cp "$2" "$1/node"; mount --bind "$1/etc" /etc
mount -t tmpfs -o mode=755 none /opt; mkdir /opt/package; mount --bind -o ro "$3" /opt/package
for each in /home /run /usr/local /var/lib /var/log /var/mail /sys/fs/cgroup; do mount -t tmpfs -o mode=755 none $each; done
mkdir -p /run/systemd/system /run/sshd /usr/local/bin /usr/local/sbin
mv "$1/node" /usr/local/bin; install "$1/systemctl" /usr/local/sbin
printf '#!/bin/sh\ncat /run/service.log' | install /dev/stdin /usr/local/sbin/journalctl
printf '#!/bin/sh\nexec "$@"' | install /dev/stdin /usr/local/bin/sudo
rm -f /etc/ssh/sshd_config.d/* /etc/nologin; cp "$1/sshd_config" /etc/ssh
sed -i '/pam_motd\|pam_loginuid\|pam_systemd\|pam_limits/d' /etc/pam.d/sshd /etc/pam.d/common-session
/usr/sbin/sshd
echo ready; exec cat`;

function mountsOf(pid: number | 'self'): string | null {
  try {
    return readlinkSync(`/proc/${pid}/ns/mnt`);
  } catch {
    return null;
  }
}

/** `siteSettings` are the site's own lines in sshd_config. */
export async function openScratchHost(...siteSettings: string[]) {
  const [folder, port] = [scratchFolder(), await freePort()];
  chmodSync(folder, 0o755);
  const own = [`ListenAddress 127.0.0.1:${port}`, `HostKey ${makeKey(join(folder, 'host')).path}`];
  const config = ['Include /etc/ssh/sshd_config.d/*.conf', ...own, ...siteSettings, ''];
  writeFileSync(join(folder, 'sshd_config'), config.join('\n'));
  writeFileSync(join(folder, 'systemctl'), SYSTEMCTL);
  const holder = spawn('unshare', ['--mount', 'sh', '-euc', PREPARE, '-', folder, process.execPath, ROOT], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const [greeting] = await Promise.race([once(holder.stdout, 'data'), once(holder, 'exit')]);
  const mounts = mountsOf(holder.pid!);
  if (String(greeting) !== 'ready\n' || mounts === null || mounts === mountsOf('self'))
    throw new Error('The scratch host has no mount namespace of its own');
  onTestFinished(() => {
    for (const each of listProcesses()) if (mountsOf(each.pid) === mounts) signalProcess(each, 'SIGKILL');
  });

  const PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
  const sh = (script: string, env = {}) =>
    run(['nsenter', `--target=${holder.pid}`, '--mount', 'sh', '-ec', script], { env: { PATH, ...env } });
  async function must(script: string, env = {}) {
    const { code, out, err } = await sh(script, env);
    if (code !== 0) throw new Error(`${script} failed:\n${out}${err}`);
    return out.trim();
  }
  const askPass = join(folder, 'ask-pass');
  writeFileSync(askPass, '#!/bin/sh\necho "$PASSWORD"', { mode: 0o755 });
  const sshOptions = [
    `Port=${port}`,
    'HostName=127.0.0.1',
    'IdentitiesOnly=yes',
    'IdentityAgent=none',
    'NumberOfPasswordPrompts=1',
    'StrictHostKeyChecking=accept-new',
    `UserKnownHostsFile=${folder}/known`,
  ];
  return {
    folder,
    sh,
    must,
    sshOptions,
    key: (name: string) => makeKey(join(folder, name)),
    /** A digest of every file that an install may touch. The accounts' own files are left out. */
    files: () =>
      must(
        'find /etc /opt /usr/local/bin/l* -type f ! -name "group*" ! -name "gshadow*" 2>/dev/null | sort | xargs -d "\n" md5sum',
      ),
    /** Logs in from outside. It gives the account's name, or else what ssh said. */
    async logIn(login: string, key: { path: string }, password = 'none') {
      const options = sshOptions.flatMap((option) => ['-o', option]);
      const { code, out, err } = await run(
        ['ssh', '-F', 'none', ...options, '-i', key.path, `${login}@h1`, 'id -un'],
        {
          env: { SSH_ASKPASS: askPass, SSH_ASKPASS_REQUIRE: 'force', PASSWORD: password },
        },
      );
      return code === 0 ? out.trim() : `refused: ${err}`;
    },
  };
}
