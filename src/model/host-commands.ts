// Commands that people run on a host with an agent. The page and the command line both give them out.
import { shellQuoted } from './values/quoting.ts';

/**
 * Returns the line to paste on a host. The token travels on standard input, so it shows neither in `ps` nor in
 * sudo's log. Flags for the agent can be added at the end.
 */
export function installLine(url: string, token: string): string {
  const script = shellQuoted(`${url}/agent.sh`);
  return `(echo LEASEHOLD_TOKEN=${token}; curl -fsSL ${script}) | sudo sh -s ${shellQuoted(url)} --enforce`;
}

/** The braces keep a script that arrives cut short from running. */
export const INSTALL_SCRIPT = `# Downloads Leasehold's agent from a server, and runs "leasehold agent install" with the flags that follow.
# Usage: (echo LEASEHOLD_TOKEN=TOKEN; curl -fsSL URL/agent.sh) | sudo sh -s URL [--enforce] [--dry-run]
{
  set -eu
  LEASEHOLD_URL="\${1:?give the address of the server first}"
  shift
  export LEASEHOLD_URL LEASEHOLD_TOKEN
  if ! node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 1000 + +b < 20019 ? 1 : 0)' 2>/dev/null; then
    echo 'error: The agent needs Node 20.19 or later in /usr/bin or /usr/local/bin; install it, and run this line again' >&2
    exit 2
  fi
  # Node has its own list of authorities. This makes it trust the ones that curl does.
  for list in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt; do
    case "$LEASEHOLD_URL" in https:*) [ ! -r "$list" ] || export NODE_EXTRA_CA_CERTS="\${NODE_EXTRA_CA_CERTS:-$list}" ;; esac
  done
  folder="$(mktemp -d)"
  trap 'rm -rf "$folder"' EXIT
  curl -fsSL --compressed -o "$folder/leasehold.mjs" "\${LEASEHOLD_URL%/}/agent.mjs"
  node "$folder/leasehold.mjs" agent install "$@" </dev/null
}
`;

/** Whether an address works only on the machine that uses it. */
export function isLoopback(url: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

/** This file exists on a host exactly while its logins are confined. */
export const CONFINEMENT_FILE = '/etc/systemd/system/user-.slice.d/10-leasehold.conf';

/**
 * Returns the command that keeps CUDA to these GPUs. It does nothing in a confined login, which sees only its own
 * GPUs and counts them from 0.
 */
export function chooseGpusCommand(gpus: readonly string[]): string {
  const names = shellQuoted([...new Set(gpus)].join(','));
  return `[ -e ${CONFINEMENT_FILE} ] || export CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=${names}`;
}
