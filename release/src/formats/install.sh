#!/bin/sh
# Installs, lists, switches and removes the versions of one program. Written by Trimaran.
#
# Each version is unpacked into PREFIX/opt/NAME/VERSION, and the one in use is linked into
# PREFIX/bin. A file is only ever deleted if this script installed it and it is unchanged.
# shellcheck disable=SC2016 # A `$` in the address is meant as text.
set -eu

name=@NAME@
own_version=@VERSION@
prefers=@LIBC@

# Where the files of version $1 are published, if that is known.
address() {
    printf '%s\n' @URL@
}

usage() {
    cat <<USAGE
usage: install.sh [OPTION]... [install] [VERSION]   install $name $own_version, or VERSION, and use it
       install.sh [OPTION]... list                  list the installed versions
       install.sh [OPTION]... use VERSION           switch to an installed version
       install.sh [OPTION]... remove VERSION        remove a version

  --prefix FOLDER   where to install [default: ~/.local]
  --from PLACE      the URL or folder that has the archives and SHA256SUMS
  --target TARGET   the archive's target [default: this machine's]
USAGE
}

say() {
    printf '%s\n' "$*"
}

die() {
    say "install.sh: $*" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null 2>&1
}

exists() {
    [ -e "$1" ] || [ -L "$1" ]
}

# Copies the release's file $1 into the staging folder.
fetch() {
    case $from in
    http://* | https://*)
        if has curl; then
            curl -gfsSL -o "$staging/$1" "$from/$1"
        elif has wget; then
            wget -q -O "$staging/$1" "$from/$1"
        else
            die "curl or wget is needed"
        fi
        ;;
    *) cp -- "$from/$1" "$staging/$1" ;;
    esac || die "cannot get $from/$1"
}

# The targets whose programs run on this machine, the best first.
targets() {
    arch=$(uname -m)
    case $arch in
    amd64) arch=x86_64 ;;
    arm64) arch=aarch64 ;;
    ppc64le) arch=powerpc64le ;;
    ppc64) arch=powerpc64 ;;
    # Both byte orders have this name.
    mips64) [ "$(printf '\001\000' | od -An -tu2)" -ne 1 ] || arch=mips64el ;;
    armv7* | armv8l) arch=armv7 ;;
    esac
    case $(uname -s) in
    Darwin) say "$arch-macos universal-macos" ;;
    Linux)
        [ "$prefers" != musl ] || say "$arch-linux-musl"
        if glibc=$(getconf GNU_LIBC_VERSION 2>/dev/null); then
            minor=$(say "$glibc" | cut -d. -f2)
            while [ "$minor" -ge 0 ]; do
                say "$arch-linux-gnu.2.$minor"
                minor=$((minor - 1))
            done
            say "$arch-linux-gnu"
        fi
        say "$arch-linux-musl"
        ;;
    esac
}

# The hash and the path of each file in the folder $1.
hashes() {
    [ -d "$1" ] || return 0
    if has sha256sum; then
        (cd "$1" && find . -type f -exec sha256sum {} +)
    else
        (cd "$1" && find . -type f -exec shasum -a 256 {} +)
    fi
}

# Turns the lines of `hashes` into paths.
paths() {
    cut -c69-
}

# The files of version $1 that are as they were installed.
unchanged() {
    [ -f "$store/.$1.files" ] || return 0
    hashes "$store/$1" | grep -Fx -f "$store/.$1.files" | paths
}

# Sets `link` to the place in the prefix of the file $2, of the version that is unpacked in $1.
# Fails for a file that has none.
place() {
    link=$prefix/$2
    case $2 in
    bin/* | share/*/*) ;;
    include/* | lib/pkgconfig/* | lib/lib*.a) [ -d "$1/lib/pkgconfig" ] ;;
    */* | *.so | *.so.* | *.dylib) return 1 ;;
    *) link=$prefix/bin/$2 && [ -x "$1/$2" ] ;;
    esac
}

current() {
    [ ! -f "$store/.current" ] || cat "$store/.current"
}

# Stops if a link for the files in the folder $1, which $2 lists, would replace another's file.
check_links() {
    paths <"$2" | while IFS= read -r file; do
        if place "$1" "$file" && exists "$link"; then
            case $(readlink "$link" || true) in
            "$store/$in_use/$file") ;;
            *) die "$link is in the way, and this script did not install it" ;;
            esac
        fi
    done
}

remove_links() {
    [ -n "$in_use" ] && [ -f "$store/.$in_use.files" ] || return 0
    paths <"$store/.$in_use.files" | while IFS= read -r file; do
        for old in "$prefix/$file" "$prefix/bin/$file"; do
            [ "$(readlink "$old" || true)" != "$store/$in_use/$file" ] || rm -- "$old"
        done
    done
    rm -f -- "$store/.current"
}

make_links() {
    say "$version" >"$store/.current"
    paths <"$record" | while IFS= read -r file; do
        if place "$home" "$file"; then
            mkdir -p -- "${link%/*}"
            ln -s -- "$home/$file" "$link"
        fi
    done
    say "$name $version is in use, in $prefix"
    case :$PATH: in
    *":$prefix/bin:"*) ;;
    *) [ ! -d "$prefix/bin" ] || say "add $prefix/bin to your PATH" ;;
    esac
}

remove_files() {
    unchanged "$version" | while IFS= read -r file; do
        rm -- "$home/$file"
        (cd "$home" && rmdir -p -- "$(dirname -- "$file")" 2>/dev/null) || true
    done
    rm -f -- "$record"
}

# Unpacks this machine's archive into the folder `unpacked`, once its hash is known to be right.
download() {
    [ -n "$from" ] || from=$(address "$version")
    [ -n "$from" ] || [ ! -f "$0" ] || from=$(dirname -- "$0")
    [ -n "$from" ] || die "say where the archives are, with --from URL"
    from=${from%/}
    fetch SHA256SUMS
    wanted=
    for candidate in ${target:-$(targets)}; do
        folder=$name-$version-$candidate
        wanted=$(archive=$folder.tar.gz awk '$2 == ENVIRON["archive"] { print $1 }' "$staging/SHA256SUMS")
        [ -z "$wanted" ] || break
    done
    [ -n "$wanted" ] || die "$from has no $name $version for ${target:-$(uname -sm)}"
    fetch "$folder.tar.gz"
    found=$(hashes "$staging")
    say "$found" | grep -Fqx "$wanted  ./$folder.tar.gz" ||
        die "$folder.tar.gz does not have the hash that SHA256SUMS gives. Nothing was installed"
    (cd "$staging" && tar -xzf "./$folder.tar.gz")
    unpacked=$staging/$folder
}

install_version() {
    mkdir -p -- "$store"
    staging=$(mktemp -d "$store/.staging.XXXXXX")
    trap 'rm -rf -- "$staging"; rmdir -- "$store" 2>/dev/null || true' EXIT
    trap 'exit 130' HUP INT TERM
    download
    hashes "$unpacked" >"$staging/files"
    unchanged "$version" >"$staging/replaceable"
    paths <"$staging/files" | while IFS= read -r file; do
        if exists "$home/$file" && ! grep -Fqx -e "$file" "$staging/replaceable"; then
            die "$home/$file is in the way, and is not as this script installed it"
        fi
    done
    check_links "$unpacked" "$staging/files"
    remove_links
    remove_files
    mv -- "$staging/files" "$record"
    mkdir -p -- "$home"
    cp -R -- "$unpacked/." "$home"
    make_links
}

use_version() {
    check_links "$home" "$record"
    remove_links
    make_links
}

remove_version() {
    [ "$in_use" != "$version" ] || remove_links
    remove_files
    say "removed $name $version"
    rmdir -- "$home" 2>/dev/null || [ ! -d "$home" ] || say "$home stays, with your own files"
    rmdir -- "$store" 2>/dev/null || true
}

list_versions() {
    for record in "$store"/.*.files; do
        [ -f "$record" ] || continue
        version=${record##*/.}
        version=${version%.files}
        if [ "$version" = "$in_use" ]; then say "* $version"; else say "  $version"; fi
    done
}

main() {
    prefix='' from='' target='' action='' version=''
    while [ $# -gt 0 ]; do
        case $1 in
        --prefix | --from | --target) [ -n "${2:-}" ] || die "$1 needs a value" ;;
        esac
        case $1 in
        --prefix) prefix=$2 && shift ;;
        --from) from=$2 && shift ;;
        --target) target=$2 && shift ;;
        -h | --help) usage && exit ;;
        install | list | use | remove)
            [ -z "$action" ] || die "$action and $1 rule each other out"
            action=$1
            ;;
        '' | [-.]* | */*) die "$1 is no option and no version; see --help" ;;
        *)
            [ -z "$version" ] || die "name one version, and not $version and $1"
            version=$1
            ;;
        esac
        shift
    done
    [ -n "$prefix" ] || prefix=$HOME/.local
    case $prefix in
    /*) ;;
    *) prefix=$PWD/$prefix ;;
    esac
    # A link is known by where it leads, so every spelling of the prefix must give the same path.
    [ "${action:-install}" != install ] || mkdir -p -- "$prefix"
    [ ! -d "$prefix" ] || prefix=$(cd -P -- "$prefix" && pwd -P)
    store=${prefix%/}/opt/$name
    in_use=$(current)
    [ "${action:=install}" != install ] || version=${version:-$own_version}
    home=$store/$version record=$store/.$version.files
    case $action in
    install) install_version ;;
    list) list_versions ;;
    *)
        [ -n "$version" ] || die "$action needs a version; see --help"
        [ -f "$record" ] || die "$name $version is not installed in $prefix"
        if [ "$action" = use ]; then use_version; else remove_version; fi
        ;;
    esac
}

# Nothing runs before the last line has arrived, so a download that is cut short does no harm.
main "$@"
