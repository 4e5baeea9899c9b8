# Tests hornbill on each platform, and builds the files of a release. They are kept as one artifact
# of the run; nothing is published.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.platform }}
    strategy:
      fail-fast: false
      matrix:
        # Linux builds in Debian 12, whose C library is older than the runner's, so that the wheels
        # and the ARM command run on more systems.
        include:
          - { platform: linux, runner: ubuntu-24.04, container: "rust:1-bookworm" }
          - { platform: arm, runner: ubuntu-24.04-arm, container: "rust:1-bookworm" }
          - { platform: windows, runner: windows-2025 }
          - { platform: macos, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 120
    permissions:
      contents: read
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
      CARGO_INCREMENTAL: 0
      PLATFORM: ${{ matrix.platform }}
    steps:
      - name: Keep the files' own line endings
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        if: ${{ !matrix.container }}
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v6
        if: matrix.platform == 'linux'
        with:
          node-version: 22
          package-manager-cache: false
      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - name: Test
        run: cargo test --locked --all-features --no-fail-fast
      - name: Build the archive and the wheel
        run: tools/release "$PLATFORM" wheel
      - name: Build the npm package and the site
        if: matrix.platform == 'linux'
        run: tools/release npm site
      - uses: actions/upload-artifact@v6
        with:
          name: part-${{ matrix.platform }}
          path: target/dist/hornbill-*
          if-no-files-found: error

  gather:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: part-*
          merge-multiple: true
          path: dist
      - run: sha256sum hornbill-* > SHA256SUMS
        working-directory: dist
      - uses: actions/upload-artifact@v6
        with:
          name: release
          path: dist
