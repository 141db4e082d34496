name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Allow the user namespaces that the tests' sandboxes need
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: rustup update stable
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup update stable
      - run: cargo test --locked --lib
      - name: Show that the sandbox holds, and that a whole loop completes in it
        run: cargo run --locked -- doctor --self-test
