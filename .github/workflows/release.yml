# A tag such as v0.1.0 builds archives and wheels, and drafts a release with them.
# They go to PyPI and crates.io only if the repository variable PUBLISH is `true`, by trusted publishing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --locked --out wheels
      - name: Test the wheel
        run: |
          python -m pip install wheels/*.whl
          mcpassay server --reference --fail-on advice
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test "$(mcpassay --version)" = "mcpassay ${GITHUB_REF_NAME#v}"
      - name: Archive the binary
        env:
          TARGET: ${{ matrix.target }}
        run: |
          mkdir archives stage
          cp README.md LICENSE-* stage
          if [ "$RUNNER_OS" = Windows ]; then
            cp "target/$TARGET/release/mcpassay.exe" stage
            7z a "archives/mcpassay-$TARGET.zip" ./stage/*
          else
            cp "target/$TARGET/release/mcpassay" stage
            tar -czf "archives/mcpassay-$TARGET.tar.gz" -C stage .
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.target }}
          path: |
            archives
            wheels

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          mv wheels/* archives
          (cd archives && sha256sum -- *) >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes archives/* SHA256SUMS

  publish:
    if: github.ref_type == 'tag' && vars.PUBLISH == 'true'
    needs: draft
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - id: crates
        uses: rust-lang/crates-io-auth-action@v1
      - run: cargo publish --workspace --locked
        env:
          CARGO_REGISTRY_TOKEN: ${{ steps.crates.outputs.token }}
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
