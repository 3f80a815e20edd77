#!/usr/bin/env bash
# Prepares the action's targets and runs the matrix.
set -euo pipefail -o noglob

# xargs splits at blanks and honours quotes, and unlike the shell it runs nothing in the text.
words=$(mktemp "$RUNNER_TEMP/trimaran.XXXXXX")
xargs --no-run-if-empty printf '%s\0' <<<"$INPUT_ARGS" >"$words"
mapfile -d '' args <"$words"

targets=()
for target in ${INPUT_TARGETS//,/ }; do
    targets+=("--target=$target")
done

trimaran setup "${targets[@]}"
exec trimaran matrix "${targets[@]}" "${args[@]}"
