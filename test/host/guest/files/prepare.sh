# Runs once inside the guest's files, before they become a disk. Each argument is NAME:UID.
set -eu
echo gpu1 > /etc/hostname
printf '127.0.0.1 localhost gpu1\n' > /etc/hosts

for person in "$@"; do
  useradd --create-home --shell /bin/bash --password '*' --uid "${person#*:}" "${person%:*}"
done
echo 'admin ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/admin
for account in root admin; do
  home="$(getent passwd "$account" | cut -d: -f6)"
  install -d -o "$account" -m 700 "$home/.ssh"
  install -o "$account" -m 600 /opt/guest/key.pub "$home/.ssh/authorized_keys"
done

printf '[Match]\nName=e*\n[Network]\nAddress=10.0.2.15/24\nLinkLocalAddressing=no\n' > /etc/systemd/network/lan.network

install -m 755 /opt/guest/nvidia-smi /opt/guest/open-gpus /opt/guest/hold-gpu /usr/bin
cp /opt/guest/gpus.service /etc/systemd/system
echo 'KERNEL=="nvidia*", MODE="0666"' > /etc/udev/rules.d/70-gpus.rules
systemctl --quiet enable systemd-networkd gpus

# None of these is needed, and each costs seconds under emulation.
systemctl --quiet mask apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer e2scrub_all.timer \
  e2scrub_reap.service fstrim.timer getty.target ldconfig.service systemd-networkd-wait-online.service \
  systemd-hwdb-update.service systemd-journal-catalog-update.service
rm -f /etc/update-motd.d/*
