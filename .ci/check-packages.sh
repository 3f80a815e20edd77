#!/usr/bin/env bash
# Installs the tarball, the .deb and the wheel, each in a fresh Debian root that has Python and no
# Rust, LLVM or QEMU. There an ordinary user must reach a green matrix. Making the roots needs root.
# usage: check-packages.sh PACKAGES WORK
set -euo pipefail

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
packages=$(realpath "$1")
mkdir -p "$2"
work=$(realpath "$2")
debian=$work/debian
root=$work/root
# Kept from one root to the next, which saves building zig's compiler-rt for each target.
zig_cache=$work/zig-cache
user=4242

make_debian() {
    rm -rf "$debian.partial"
    debootstrap --variant=minbase --include=ca-certificates,python3-pip,python3-venv \
        bookworm "$debian.partial" >/dev/null
    mv "$debian.partial" "$debian"
}

make_root() {
    rm -rf --one-file-system "$root"
    cp -a "$debian" "$root"
    # apt and pip must reach their archives in the way that this machine does.
    for file in /etc/{resolv.conf,hosts,pip.conf,ssl/certs/ca-certificates.crt}; do
        [[ ! -e $file ]] || cp --dereference --remove-destination "$file" "$root$file"
    done
    chroot "$root" useradd --create-home --uid $user user
    mkdir -p "$root"/{packages,zig-cache} "$zig_cache"
    chown -R $user "$zig_cache"
    cp "$packages"/* "$repository/.ci/first-use.sh" "$root/packages"
    chmod -R a+rX "$root/packages"
}

# The mounts, and any process that is left, end with the namespaces.
as_user() {
    # shellcheck disable=SC2016
    unshare --mount --pid --fork sh -ec '
        mount -t proc proc "$1/proc"
        mount --rbind /dev "$1/dev"
        mount --bind "$2" "$1/zig-cache"
        root=$1
        shift 2
        exec chroot --userspec=user:user "$root" "$@"' - "$root" "$zig_cache" \
        env -i HOME=/home/user PATH=/usr/local/bin:/usr/bin:/bin ZIG_GLOBAL_CACHE_DIR=/zig-cache \
        PIP_CERT=/etc/ssl/certs/ca-certificates.crt "${network[@]}" "$@"
}

network=()
for name in http_proxy https_proxy no_proxy PIP_INDEX_URL; do
    [[ -z ${!name:-} ]] || network+=("$name=${!name}")
done

[[ -d $debian ]] || make_debian
trap 'rm -rf --one-file-system "$root"' EXIT
for form in wheel tarball deb; do
    make_root
    [[ $form != deb ]] || chroot "$root" sh -c 'dpkg --install /packages/*.deb'
    as_user bash /packages/first-use.sh $form
    echo "the $form works"
done
