# Builds the binaries and npm tarballs of a tag into a draft release. Publishing is left to a person.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup update stable && rustup target add "$TARGET"
      - name: Install the C compiler for a static binary
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - run: cargo build --release --locked --target "$TARGET"
        env:
          CC_aarch64_unknown_linux_musl: musl-gcc
      - name: Check that the tag is this version
        run: test "$("target/$TARGET/release/selfdex" --version)" = "selfdex ${GITHUB_REF_NAME#v}"
      - name: Pack
        run: |
          mkdir -p dist selfdex
          cp "target/$TARGET/release/selfdex" LICENSE README.md selfdex
          packaging/notices > selfdex/THIRD-PARTY.txt
          selfdex/selfdex man selfdex/man
          tar -czf "dist/selfdex-$GITHUB_REF_NAME-$TARGET.tar.gz" selfdex
          packaging/pack-npm dist selfdex/selfdex selfdex/THIRD-PARTY.txt
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz *.tgz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag ./*
        env:
          GH_TOKEN: ${{ github.token }}
