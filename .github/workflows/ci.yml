name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # Trimaran's builds; its data folder, with zig and QEMU; the C libraries that zig has built.
  CACHED_FOLDERS: |
    ~/.cache/trimaran
    ~/.local/share/trimaran
    ~/.cache/zig
  CARGO_FOLDERS: |
    /usr/local/cargo/registry
    target

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-latest
    container:
      image: rust:1.95-bookworm
      # Something must reap the orphans that the tests make on purpose, and they make user
      # namespaces, which Docker forbids by default.
      options: --init --privileged
    steps:
      - name: Let ordinary users make namespaces, which Ubuntu forbids
        run: |
          switch=/proc/sys/kernel/apparmor_restrict_unprivileged_userns
          [[ ! -e $switch ]] || echo 0 > "$switch"
      - uses: actions/checkout@v6
      - uses: actions/cache@v5
        with:
          path: |
            ${{ env.CARGO_FOLDERS }}
            ${{ env.CACHED_FOLDERS }}
            ~/.cache/go-build
          key: test-${{ hashFiles('Cargo.lock', 'dev') }}
          restore-keys: test-
      - run: rustup component add clippy rustfmt
      # The linters ask Git for the files, and the checkout belongs to the host's user.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  build:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v6
      - uses: actions/cache@v5
        with:
          path: |
            ${{ env.CARGO_FOLDERS }}
            ${{ env.CACHED_FOLDERS }}
          key: build-${{ hashFiles('Cargo.lock', 'dev') }}
          restore-keys: build-
      - run: ./dev run --version
      - uses: actions/upload-artifact@v7
        with:
          name: binary
          path: target/release/trimaran
          overwrite: true

  examples:
    needs: build
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with:
          name: binary
          path: /usr/local/bin
      - uses: actions/cache@v5
        with:
          path: ${{ env.CACHED_FOLDERS }}
          key: examples-${{ matrix.shard }}-${{ github.sha }}
          restore-keys: examples-${{ matrix.shard }}-
      - name: Install QEMU and zig
        run: |
          chmod +x /usr/local/bin/trimaran
          apt-get update
          apt-get install --yes --no-install-recommends python3-pip
          trimaran setup
      - name: Run the shard
        run: |
          # The annotations and the summary are left to the merge, which writes them once.
          GITHUB_ACTIONS=false trimaran matrix examples --profile debug --profile release \
            --shard ${{ matrix.shard }}/${{ strategy.job-total }} --json results/${{ matrix.shard }}.json
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: results
          overwrite: true

  report:
    needs: examples
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with:
          name: binary
          path: /usr/local/bin
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: results
          merge-multiple: true
      - name: Merge the shards
        run: |
          chmod +x /usr/local/bin/trimaran
          trimaran report results/*.json --junit report/junit.xml --html report/report.html
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report
          overwrite: true
