#!/usr/bin/env bash
# Installs the committed tree from a Git URL and from its packaged crates. Each binary must then
# work in an empty folder, with the sources that it was built from gone.
set -euo pipefail

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
scratch=$(mktemp -d)
clone=$scratch/trimaran-check-install
trap 'rm -rf "$scratch"' EXIT

# Unoptimised, and with the dependencies kept: what is in question is the files, not the speed.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$repository/target}/check-install

git clone --quiet "$repository" "$clone"
cargo install --quiet --debug --locked --git "file://$clone" --root "$scratch/from-git" trimaran

rm -f "$CARGO_TARGET_DIR"/package/*.crate
(cd "$clone" && cargo package --quiet --workspace --no-verify)
mkdir "$scratch/crates"
patches=()
for crate in "$CARGO_TARGET_DIR"/package/*.crate; do
    folder=$(basename "$crate" .crate)
    name=${folder%-*}
    tar -xzf "$crate" -C "$scratch/crates"
    mv "$scratch/crates/$folder" "$scratch/crates/$name"
    if [[ $name != trimaran ]]; then
        patches+=(--config "patch.crates-io.$name.path='$scratch/crates/$name'")
    fi
done
# The lock file keeps its versions; only the sources of the patched crates change in it.
cp "$clone/Cargo.lock" "$scratch/crates/trimaran/"
cargo build --quiet --manifest-path "$scratch/crates/trimaran/Cargo.toml" "${patches[@]}"
mkdir -p "$scratch/from-crates/bin"
cp "$CARGO_TARGET_DIR/debug/trimaran" "$scratch/from-crates/bin/"

# Cargo keeps a copy of a Git source, under a name that starts with the clone's.
rm -rf "${CARGO_HOME:-$HOME/.cargo}"/git/{checkouts,db}/trimaran-check-install-*
rm -rf "$clone" "$scratch/crates"

for source in from-git from-crates; do
    mkdir "$scratch/$source/empty"
    (
        cd "$scratch/$source/empty"
        export PATH=$scratch/$source/bin:$PATH TRIMARAN_CACHE=$scratch/$source/cache
        trimaran setup
        trimaran new hello
        trimaran test hello
        trimaran matrix hello
    )
    echo "the binary $source works"
done
