# Publishes the tarballs, .debs and wheels for a tag such as v1.2.0.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container:
      image: rust:1.95-bookworm
      # The packages are tried in a fresh Debian root, which needs mounts of its own.
      options: --init --privileged
    steps:
      - uses: actions/checkout@v6
      # The checkout belongs to the host's user.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - name: Check that the tag names the version, by which the action finds its release
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - name: Make the packages, and try each as a new user would
        run: ./dev check-install packages
      - uses: actions/upload-artifact@v7
        with:
          name: packages-${{ matrix.runner }}
          path: target/packages/trimaran*
          if-no-files-found: error
          overwrite: true

  publish:
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: packages-*
          merge-multiple: true
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum trimaran* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes \
            --prerelease=${{ contains(github.ref_name, '-') }} trimaran* SHA256SUMS
