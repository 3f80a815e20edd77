#!/bin/sh
# Runs a real sshd on loopback as if it were another machine, for the tests and the benchmark.
#
#   loopback-board.sh SSHD FOLDER PORT [QEMU]
#
# `ssh -F FOLDER/ssh_config board` then reaches it. Its /tmp is FOLDER/tmp, so it sees none of this
# machine's temporary files. Given a static qemu-aarch64, it runs that architecture's programs.
# It needs no root, and changes nothing outside its own namespaces.
set -eu
sshd=$(realpath "$1") folder=$2 port=$3 qemu=${4:-}

if [ ! -e "$folder/ssh_config" ]; then
    mkdir -p "$folder/tmp"
    ssh-keygen -q -t ed25519 -N '' -f "$folder/host_key"
    ssh-keygen -q -t ed25519 -N '' -f "$folder/user_key"
    echo "[127.0.0.1]:$port $(cat "$folder/host_key.pub")" >"$folder/known_hosts"
    echo "board:x:1000:1000::/mnt:/bin/sh" >"$folder/passwd"
    cat >"$folder/sshd_config" <<CONFIG
ListenAddress 127.0.0.1:$port
HostKey /mnt/host_key
AuthorizedKeysFile /mnt/user_key.pub
PidFile none
StrictModes no
PasswordAuthentication no
CONFIG
    cat >"$folder/ssh_config" <<CONFIG
Host board
HostName 127.0.0.1
Port $port
User board
IdentityFile "$folder/user_key"
IdentitiesOnly yes
UserKnownHostsFile "$folder/known_hosts"
BatchMode yes
CONFIG
    exec unshare --user --map-root-user --mount "$0" "$@"
fi

if [ "$qemu" ]; then
    mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
    # An executable or a shared object of the machine 0xb7.
    printf '%s' ":aarch64:M:16:\\x02\\x00\\xb7\\x00:\\xfe\\xff\\xff\\xff:$qemu:PF" \
        >/proc/sys/fs/binfmt_misc/register
fi
prefix=${sshd%/*/*}
case $prefix in /tmp/*)
    mkdir -p "$folder$prefix"
    mount --bind "$prefix" "$folder$prefix"
    ;;
esac
mount --bind "$folder/passwd" /etc/passwd
mount --rbind "$folder" /mnt
mount --rbind /mnt/tmp /tmp
# An sshd that is not root needs no account of its own.
exec unshare --user --map-user=1000 --map-group=1000 "$sshd" -D -e -f /mnt/sshd_config
