#!/usr/bin/env bash
# Puts the ready-made binary of the action's own version on a GitHub job's PATH.
set -euo pipefail

fail() {
    echo "::error::$1"
    exit 2
}

[[ $(uname -s) == Linux ]] || fail "Trimaran runs on Linux only"
version=$(sed -n '/^version = /{s/.*"\(.*\)".*/\1/p;q}' "$GITHUB_ACTION_PATH/Cargo.toml")
if [[ -z $DOWNLOADS ]]; then
    [[ $ACTION_REPOSITORY ]] || fail "an action that is used by its path needs the input 'downloads'"
    DOWNLOADS=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version
fi

download() {
    curl --fail --silent --show-error --location --retry 3 --output "$1" "${DOWNLOADS%/}/$1" ||
        fail "cannot download $1. Use the action at the tag of a release, or set 'downloads'"
}

cd "$(mktemp -d "$RUNNER_TEMP/trimaran.XXXXXX")"
download SHA256SUMS
checksum=$(grep -F "  trimaran-$version-$(uname -m)-linux-" SHA256SUMS) ||
    fail "the release has no tarball of Trimaran $version for $(uname -m)"
tarball=${checksum##* }
download "$tarball"
sha256sum --check --quiet <<<"$checksum" || fail "$tarball is not the file that SHA256SUMS lists"
tar -xzf "$tarball" --strip-components=1
echo "$PWD" >>"$GITHUB_PATH"
