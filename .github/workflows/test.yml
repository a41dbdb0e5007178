# This workflow passes actionlint, but has not been run.
name: test

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        node: [20, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - name: Install what the tests need on Ubuntu
        if: runner.os == 'Linux'
        run: |
          .ci/packages
          # Ubuntu's AppArmor forbids the user namespaces that bubblewrap makes.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install what the tests need on macOS
        if: runner.os == 'macOS'
        run: brew install tmux git-lfs
      - run: npm ci
      - run: npm run lint && npm run typecheck
      - name: Run a real turn in the sandbox
        run: npm run demo
      - name: Run the tests
        if: ${{ !cancelled() }}
        # With CI=true, a test fails for want of its program, and a Mac has no bubblewrap.
        run: CI=${{ runner.os == 'Linux' }} npm test
