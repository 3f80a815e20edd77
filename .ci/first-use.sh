#!/usr/bin/env bash
# What a new user does with one form of Trimaran. check-packages.sh runs it in a fresh Debian root.
set -euo pipefail
cd "$HOME"

if ((EUID == 0)) || compgen -c | grep -E '^(cargo|rustc|llvm-|clang|gcc|zig|qemu-)'; then
    echo "this is no ordinary user on a bare machine" >&2
    exit 1
fi
(cd /packages && sha256sum --check --quiet SHA256SUMS)

case $1 in
tarball)
    tar -xzf /packages/*.tar.gz
    PATH=$(echo "$PWD"/trimaran-*):$PATH
    ;;
wheel)
    # As with pipx, only Trimaran gets onto the PATH, and not its Python.
    python3 -m venv venv
    venv/bin/pip install --quiet /packages/*.whl
    mkdir bin
    ln -s "$PWD/venv/bin/trimaran" bin
    PATH=$PWD/bin:$PATH
    ;;
esac

trimaran new hello
printf '#include <stdio.h>\nint main(void) { puts("hello"); }\n' >greet.c
echo hello >greet.expected
targets=(--target={x86_64,aarch64,riscv64}{,-linux-gnu})
trimaran setup "${targets[@]}"
trimaran matrix hello greet.c "${targets[@]}"

if [[ $1 == wheel ]] && compgen -G "$HOME/.local/share/trimaran/zig-*"; then
    echo "setup downloaded a zig, although the wheel brings one" >&2
    exit 1
fi
