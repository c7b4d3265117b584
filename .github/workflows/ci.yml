name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: actions/setup-node@2028fbc5c25fe9cf00d9f06a71cc4710d4507903 # v6.0.0
        with:
          node-version: 24
          cache: npm
      - name: Let the tests install programs and make a network namespace
        run: |
          echo "$CONDA/condabin" >> "$GITHUB_PATH"
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  bundle:
    name: the bundle runs on a real runner
    strategy:
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - id: wait
        uses: ./
        continue-on-error: true
        with:
          version: '1.2'
          comment: false
          check: false
      - name: Bad input ends as usage, with outputs set
        shell: bash
        env:
          VERDICT: ${{ steps.wait.outputs.verdict }}
          EXIT_CODE: ${{ fromJSON(steps.wait.outputs.document).exitCode }}
        run: test "$VERDICT $EXIT_CODE" = 'usage 7'
