name: checks

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  everything:
    name: Linux, with real agents
    runs-on: ubuntu-latest
    timeout-minutes: 30
    container: node:24-trixie # .ci/run installs Debian's packages, as root
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.11"
      - run: .ci/run

  systems:
    name: ${{ matrix.system }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.15"]
        include:
          - { system: ubuntu-24.04-arm, python: "3.13" }
          - { system: macos-15-intel, python: "3.13" }
          - { system: windows-11-arm, python: cpython-3.13-windows-x86_64-none }
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: ${{ matrix.python }}
      - name: Install the wheel and use it
        run: uv run --no-project python .ci/try_install.py
      # Without CI, a test that needs tmux, a browser or an agent's CLI skips. The tests read their
      # own files as UTF-8; memdeck's processes start with -I, which ignores that variable.
      - name: Run the tests
        run: CI='' PYTHONUTF8=1 uv run pytest
