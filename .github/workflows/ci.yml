name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 26
          cache: npm
          cache-dependency-path: "**/package-lock.json"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y tmux
      - if: runner.os == 'macOS'
        run: brew install tmux
      - run: npm run setup
      - run: npm run lint
      - run: npm run typecheck
      # The main suite drives tmux and POSIX shells, so Windows has a suite of its own.
      - if: runner.os != 'Windows'
        run: npm test && npm run test:install
      - if: runner.os == 'Windows'
        run: npm run test:windows
