# Builds and tries the packages of each system. A version tag also drafts a release of them.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The binary needs a glibc as new as its builder's, and Debian's is older than the runner's.
          - { runner: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { runner: macos-15, container: "" }
          - { runner: windows-2022, container: "" }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22

      - name: Install LLVM 22 and GNU's tools
        if: runner.os == 'macOS'
        run: |
          brew install llvm@22 zstd bash coreutils gnu-tar
          for package in coreutils gnu-tar; do
            echo "$(brew --prefix $package)/libexec/gnubin" >>"$GITHUB_PATH"
          done
          echo MACOSX_DEPLOYMENT_TARGET=15.0 >>"$GITHUB_ENV"
      - name: Install LLVM 22
        if: runner.os == 'Windows'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          mkdir /c/llvm && cd /c/llvm
          gh release download llvmorg-22.1.8 --repo llvm/llvm-project --output - \
            --pattern 'clang+llvm-*-x86_64-pc-windows-msvc.tar.xz' | tar --strip-components=1 -xJf -
          # llvm-config names this library, which LLVM does not ship and shiftlint does not use.
          printf '!<arch>\n' >lib/xml2s.lib
          echo LLVM_SYS_221_PREFIX=C:/llvm >>"$GITHUB_ENV"
      - name: Install Rust and maturin
        if: runner.os != 'Linux'
        run: rustup default 1.95 && pipx install maturin

      - run: scripts/release
      - name: Fix a C, a C++ and a Rust file with the archive
        run: |
          SHIFTLINT_FROM=dist scripts/prebuilt --fix demo
          test "$(git diff --name-only demo | wc -l)" -eq 3
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ runner.os }}
          path: dist/shiftlint*

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum shiftlint* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag \
            --notes "See CHANGELOG.md." shiftlint* SHA256SUMS
