// Names the files that people take for an inventory, and says how to get one that can be read.
import { ImportError, refuse } from '../problems.ts';
import { isNodeList } from '../tables/kubernetes.ts';

const FROM_SLURM = 'import the output of "scontrol show nodes" instead';
const FROM_KUBERNETES = 'import the output of "kubectl get nodes -o json" instead';
const FROM_A_TABLE = 'write a table with the header name,cpu,memory,gpu and rows such as c[01-04],64,256Gi,4';
const ANSIBLE = 'an Ansible inventory, which has no CPUs or memory';
/** Each format shows itself within this many characters. */
const TOP = 16_384;

type Format = readonly [mark: RegExp, what: string, remedy: string];

/** These would be read without an error, and wrongly. */
const MISREAD: readonly Format[] = [
  [
    /^ ?(?:AutoDetect ?=|Name ?= ?\w+ (?:Type|File|Count) ?=|NodeName ?=(?![^\n]*Reason=)[^#\n]* (?:Name|File|AutoDetect) ?=)/im,
    'Slurm’s gres.conf, which lists devices but no CPUs or memory',
    'import slurm.conf, which has the GPUs too, or the output of "scontrol show nodes"',
  ],
  [
    /^NAME STATUS ROLES AGE\b/m,
    'the table of "kubectl get nodes", which has no CPUs or memory',
    FROM_KUBERNETES,
  ],
  [
    /^NAME CPU\(cores\) CPU\(?%/m,
    'the table of "kubectl top", which has usage and not capacity',
    FROM_KUBERNETES,
  ],
  [/^NAME READY STATUS RESTARTS\b/m, 'a list of Kubernetes pods', FROM_KUBERNETES],
  [/^Name: \S+\nRoles: /m, 'the text of "kubectl describe"', FROM_KUBERNETES],
  [/^ ?JobID(?:Raw)?[ |]/im, 'a list of Slurm’s jobs, which "leasehold replay" reads', FROM_SLURM],
  [/"sinfo" ?: ?\[/, 'the JSON of sinfo, which groups the nodes', FROM_SLURM],
  [/"_meta" ?: ?\{\s*"hostvars"/, ANSIBLE, FROM_A_TABLE],
  [
    /^Name OpSys Arch State Activity\b/m,
    'the table of condor_status, which lists slots and not hosts',
    FROM_A_TABLE,
  ],
  [/^HOST_NAME STATUS JL\/U\b/m, 'the table of LSF’s bhosts, which has slots and no memory', FROM_A_TABLE],
  [
    /^index, name\b|^name, (?:memory\.total|driver_version)|\| NVIDIA-SMI /m,
    'the output of nvidia-smi, which lists GPUs and not hosts',
    FROM_A_TABLE,
  ],
  [/^all:\n (?:hosts|children|vars):/m, ANSIBLE, FROM_A_TABLE],
  [
    /^(?:#.*\n|---\n|\n)*(?:- [\w-]+: |[\w-]+:\n (?:- |[\w.-]+:))/,
    'YAML, but no Kubernetes node list',
    'convert it to JSON, as "yq -o json" does',
  ],
];

/** These marks could stand in a good file too, so they only explain a failure. */
const UNREAD: readonly Format[] = [
  [
    /^(?=.*\b(?:NODELIST|HOSTNAMES)\b).*\b(?:STATE|PARTITION|GRES)\b/m,
    'a table from sinfo that does not give each node’s exact size',
    FROM_SLURM,
  ],
  [/^ ?SwitchName ?=/im, 'Slurm’s topology.conf, which has no CPUs or memory', FROM_SLURM],
  [/^\[[\w:-]+\]\n[^,;|\n]*$|\bansible_\w+ ?[=:]/m, ANSIBLE, FROM_A_TABLE],
  [/^ (?:resources_available\.ncpus|np) = \d/m, 'the output of pbsnodes', FROM_A_TABLE],
  [/^(?:Architecture: \w+|MemTotal: \d+ kB|processor : 0)$/m, 'a description of one machine', FROM_A_TABLE],
  [/^127\.0\.0\.1 localhost\b/m, 'a hosts file, which has no CPUs or memory', FROM_A_TABLE],
  [
    /^ ?<(?:!doctype|html|table|\?xml)/im,
    'HTML or XML',
    'paste its table into a spreadsheet, and save that as CSV',
  ],
];

function refuseIfAmong(formats: readonly Format[], top: string): void {
  const [, what, remedy] = formats.find(([mark]) => mark.test(top)) ?? [];
  if (what) refuse(`this looks like ${what}; ${remedy}`);
}

/** Runs `read`, unless the text is in a format that is not read. Such a file is refused by its format's name. */
export function unlessOtherFormat<T>(text: string, read: () => T): T {
  if (isNodeList(text)) return read();
  const top = text.slice(0, TOP).replace(/[^\S\n]+/g, ' ');
  refuseIfAmong(MISREAD, top);
  try {
    return read();
  } catch (error) {
    if (error instanceof ImportError) refuseIfAmong(UNREAD, top);
    throw error;
  }
}
