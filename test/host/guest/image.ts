// Builds the guest's disk: a small Debian, with Node and the files in files/. It has no Leasehold yet.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));
const CACHE = process.env.GUEST_CACHE ?? join(homedir(), '.cache/leasehold-guest');
const PACKAGES =
  `systemd systemd-sysv udev dbus dbus-user-session libpam-systemd openssh-server cron at procps
  kmod sudo curl libstdc++6`.split(/\s+/);

export const PEOPLE = { ada: 1001, ben: 1002, cyd: 1003, admin: 1000 };

const sh = (script: string, ...args: string[]) =>
  execFileSync('bash', ['-euo', 'pipefail', '-c', script, '-', ...args], { cwd: CHECKOUT, stdio: 'inherit' });

/** The kernel is only unpacked. Installing it would spend a minute on an initrd that the guest does not use. */
const BOOTSTRAP = String.raw`
mmdebstrap --quiet --variant=apt --include="$2" --skip=cleanup/apt/lists --dpkgopt=force-unsafe-io \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  --customize-hook='export APT_CONFIG=$MMDEBSTRAP_APT_CONFIG; cd "$1/tmp" &&
    apt-get -qq download $(apt-cache depends linux-image-cloud-amd64 | sed -n "s/.*Depends: //p") &&
    dpkg-deb --fsys-tarfile linux-image-*.deb | tar -x --keep-directory-symlink -C "$1" && rm linux-image-*.deb' \
  bookworm "$1" 'deb http://deb.debian.org/debian bookworm main'
chroot "$1" depmod "$(ls "$1/lib/modules")"
rm -r "$1"/var/lib/apt/lists/*`;

/** Returns the folder of a plain Debian. It is downloaded once, and again when the recipe changes. */
export function debian(): string {
  const recipe = createHash('sha256').update(`${PACKAGES}${BOOTSTRAP}`).digest('hex');
  const folder = join(CACHE, recipe.slice(0, 12));
  if (existsSync(folder)) return folder;
  const draft = `${folder}.new`;
  mkdirSync(CACHE, { recursive: true });
  execFileSync('rm', ['-rf', '--one-file-system', draft]);
  sh(BOOTSTRAP, draft, PACKAGES.join(','));
  renameSync(draft, folder);
  return folder;
}

/** Makes a disk and finds its kernel. Root and the administrator can log in with `publicKey`. */
export function makeDisk(folder: string, publicKey: string): { disk: string; kernel: string } {
  const base = debian();
  const [root, disk] = [join(folder, 'root'), join(folder, 'disk.img')];
  sh('cp -a "$1" "$2"; cp "$3" "$2/usr/bin/node"', base, root, process.execPath);
  sh('cp -r test/host/guest/files "$1/opt/guest"', root);
  writeFileSync(join(root, 'opt/guest/key.pub'), publicKey);
  const people = Object.entries(PEOPLE).map(([name, uid]) => `${name}:${uid}`);
  sh('chroot "$@"', root, 'sh', '/opt/guest/prepare.sh', ...people);
  sh('mke2fs -q -t ext4 -d "$1" "$2" 2G >/dev/null', root, disk);
  rmSync(root, { recursive: true });
  const kernel = readdirSync(join(base, 'boot')).find((name) => name.startsWith('vmlinuz'));
  return { disk, kernel: join(base, 'boot', kernel!) };
}
