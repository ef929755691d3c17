import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';

export const KEEPER_NAME = 'leasehold-keeper';
const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
export const SEGMENT_BYTES = 4 * 2 ** 20;
const SEGMENTS_KEPT = 4;

/** The number of the prctl system call, by Node's name for the architecture. */
const PRCTL: Readonly<Record<string, number>> = {
  x64: 157,
  arm64: 167,
  riscv64: 167,
  loong64: 167,
  ppc64: 171,
  s390x: 172,
  arm: 172,
  ia32: 172,
};

/**
 * A keeper is the parent of one job, and outlives the agent. As a subreaper it inherits every orphan of the job,
 * so the job is exactly its descendants, and it ends when they all have. It writes their output to `log.N`, and
 * the first process's exit code to `exit`. It starts nothing until a byte arrives on its standard input.
 *
 * A host that shuts down sends SIGTERM to the job, which may then save its state and exit with 0. The keeper
 * writes that code to `shutdown` instead, so that the job is not taken to have finished. Systemd can be asked
 * whether it is stopping. Any init system at last sends SIGTERM to the keeper too.
 *
 * It is Perl because Node can neither become a subreaper nor wait for a child that it did not start.
 */
const PROGRAM = String.raw`
use strict;
use POSIX qw(setsid WNOHANG);
my ($prctl, $uid, @command) = @ARGV;
$0 = '${KEEPER_NAME}';
syscall($prctl + 0, 36, 1, 0, 0, 0) == 0 or die "cannot become a subreaper: $!";
sysread(STDIN, my $go, 1) or exit;
pipe(my $output, my $input) or die "cannot make a pipe: $!";
chown $uid, -1, $input;    # so that the job can open /dev/stdout
my $first = fork // die "cannot fork: $!";
if (!$first) {
  setsid; chdir '/'; umask 022;
  open STDOUT, '>&', $input; open STDERR, '>&', $input;
  exec { $command[0] } @command;
  print STDERR "leasehold: this host cannot run $command[0]: $!\n";
  POSIX::_exit(127);
}
close STDIN;
umask 077;
$SIG{$_} = 'IGNORE' for qw(HUP INT PIPE);
$SIG{CHLD} = sub {};

my $terminated_at = 0;
$SIG{TERM} = sub { $terminated_at = time };
sub is_host_stopping {
  return 1 if time - $terminated_at < 120;
  -d '/run/systemd/system' and open my $answer, '-|', qw(systemctl is-system-running) or return 0;
  return readline($answer) =~ /stopping/;
}

my ($written, $log) = (0);
sub copy_output {
  my ($patience) = @_;
  vec(my $ready = '', fileno $output, 1) = 1;
  select($ready, undef, undef, $patience) > 0 or return 0;
  my ($segment, $used) = (int($written / ${SEGMENT_BYTES}), $written % ${SEGMENT_BYTES});
  my $room = ${SEGMENT_BYTES} - $used;
  my $count = sysread($output, my $bytes, $room < 65536 ? $room : 65536) or return 0;
  if (!$used) { unlink 'log.' . ($segment - ${SEGMENTS_KEPT}); open $log, '>', "log.$segment" }
  $written += syswrite($log, $bytes) // 0;    # a full disk loses output, and not the job
  return 1;
}

while ((my $ended = waitpid(-1, WNOHANG)) >= 0) {
  copy_output(0.25) if !$ended;
  next if $ended != $first;
  $first = -1;
  open my $file, '>', 'exit.new';
  print $file ($? & 127 ? 128 + ($? & 127) : $? >> 8);
  close $file and rename 'exit.new', is_host_stopping() ? 'shutdown' : 'exit';
}
for (1 .. 64) { copy_output(0) or last }
`;

/** Starts a keeper in a job's folder. It inherits neither the agent's environment nor the user's. */
export async function spawnKeeper(
  folder: string,
  uid: number,
  command: readonly string[],
): Promise<ChildProcess> {
  const prctl = PRCTL[process.arch];
  if (!prctl) throw new Error(`jobs cannot be tracked on ${process.arch}`);
  const keeper = spawn('perl', ['-e', PROGRAM, '--', String(prctl), String(uid), ...command], {
    cwd: folder,
    env: { PATH: SYSTEM_PATH },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  await once(keeper, 'spawn').catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ENOENT' ? new Error('perl is not installed') : error;
  });
  // If a keeper dies early, the next pass notices.
  keeper.stdin.on('error', () => {});
  keeper.unref();
  return keeper;
}
