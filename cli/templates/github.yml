# Runs Trimaran's matrix in shards, and merges their results into one report.
name: Trimaran

on:
  push:
  pull_request:

permissions:
  contents: read

env:
  # SET THIS: the URL of Trimaran's wheel for x86_64, or anything else that pip can install it from.
  TRIMARAN_WHEEL: ""
  # The folder of trimaran.toml, from the top of the repository.
  PROJECT_FOLDER: "."
  # Trimaran's builds; its data folder, with QEMU; the C libraries that zig has built.
  CACHED_FOLDERS: |
    ~/.cache/trimaran
    ~/.local/share/trimaran
    ~/.cache/zig

defaults:
  run:
    shell: bash

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        # For more machines, count further.
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
      - name: Install Trimaran and zig
        run: pipx install "${TRIMARAN_WHEEL:?set it at the top of this workflow}"
      - uses: actions/cache/restore@v5
        id: cache
        with:
          path: ${{ env.CACHED_FOLDERS }}
          key: trimaran-shard-${{ matrix.shard }}-${{ github.sha }}
          restore-keys: trimaran-shard-${{ matrix.shard }}-
      # Build your own compiler here, if trimaran.toml names one.
      - name: Run the shard
        working-directory: ${{ env.PROJECT_FOLDER }}
        run: |
          trimaran setup
          # The annotations and the summary are left to the merge, which writes them once.
          GITHUB_ACTIONS=false trimaran matrix --shard ${{ matrix.shard }}/${{ strategy.job-total }} \
            --json "$GITHUB_WORKSPACE/trimaran-results/shard-${{ matrix.shard }}.json"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: trimaran-shard-${{ matrix.shard }}
          path: trimaran-results
          overwrite: true
      - name: Keep the files of failed cells
        uses: actions/upload-artifact@v7
        if: ${{ failure() }}
        with:
          name: trimaran-failed-${{ matrix.shard }}
          path: ${{ env.PROJECT_FOLDER }}/.trimaran/failed
          include-hidden-files: true
          overwrite: true
      # A red run saves its cache too, so that the fix is quick to try.
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() && steps.cache.outputs.cache-hit != 'true' }}
        with:
          path: ${{ env.CACHED_FOLDERS }}
          key: ${{ steps.cache.outputs.cache-primary-key }}

  # Make this the required check: it is red if a cell failed or a shard is missing.
  report:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - name: Install Trimaran
        run: pipx install "${TRIMARAN_WHEEL:?set it at the top of this workflow}"
      - uses: actions/download-artifact@v8
        with:
          pattern: trimaran-shard-*
          path: trimaran-results
          merge-multiple: true
      - name: Merge the shards
        working-directory: ${{ env.PROJECT_FOLDER }}
        run: |
          out="$GITHUB_WORKSPACE/trimaran-report"
          trimaran report "$GITHUB_WORKSPACE"/trimaran-results/*.json \
            --junit "$out/junit.xml" --json "$out/results.json" --html "$out/report.html"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: trimaran-report
          path: trimaran-report
          overwrite: true
