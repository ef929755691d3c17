# Plays NVIDIA's kernel driver. Its devices have the real major numbers and can be opened, through CUSE.
use strict;

# The minor of each GPU, in PCI order. They differ from the indexes, as they do on some real hosts.
my @MINORS = (2, 3, 0, 1);
my ($INIT, $OPEN, $RELEASE, $ENOSYS) = (4096, 14, 18, 38);

sub answer {
  my ($channel, $name, $major, $minor) = @_;
  sysread($channel, my $request, 1 << 17) or return;
  my (undef, $operation, $id) = unpack 'LLQ', $request;
  my %replies = (
    $INIT => pack('L8 x40 Z*', 7, 31, 0, 0, 4096, 4096, $major, $minor, "DEVNAME=$name"),
    $OPEN => pack('x16'),
    $RELEASE => '',
  );
  my $reply = $replies{$operation};
  syswrite $channel, pack('LlQ', 16 + length($reply // ''), defined $reply ? 0 : -$ENOSYS, $id) . ($reply // '');
}

for my $index (0 .. $#MINORS) {
  my $bus = sprintf '0000:%02x:00.0', 0x1a + $index;
  system "mkdir", "-p", "/proc/driver/nvidia/gpus/$bus";
  open my $file, '>', "/proc/driver/nvidia/gpus/$bus/information" or die $!;
  print $file "Model: \t\t NVIDIA H200\nGPU UUID: \t GPU-0000000$index-0000-0000-0000-000000000000\n",
    "Bus Location: \t $bus\nDevice Minor: \t $MINORS[$index]\n";
}

for my $device ((map { ["nvidia$_", 195, $_] } @MINORS), ['nvidiactl', 195, 255], ['nvidia-uvm', 239, 0]) {
  open my $channel, '+<', '/dev/cuse' or die "cannot open /dev/cuse: $!";
  answer($channel, @$device);
  next if fork;
  answer($channel, @$device) while 1;
}
