name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: Lints and tests
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: Swatinem/rust-cache@v2
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - run: sudo apt-get update && sudo apt-get install -y libxml2-utils
      - run: .ci/run
      - run: cargo package --workspace --locked

  action:
    name: The action on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: Swatinem/rust-cache@v2
      - if: runner.os == 'macOS'
        run: cargo test --locked
      - name: Test the reference gateway
        uses: ./
        with:
          args: --reference
          fail-on: advice
