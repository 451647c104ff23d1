# The night on several GPU machines, in place of nightly.yml. Label the runners shard-1, shard-2, ...
# Set TRACKER_SOURCE as for nightly.yml.
#
# Never add a pull_request trigger: it would run a stranger's code on your GPU machines.
name: nightly

on:
  schedule:
    - cron: "17 18 * * *"  # UTC
  workflow_dispatch:

permissions: {}

concurrency:
  group: tracker-nightly
  cancel-in-progress: false

env:
  SOURCE: ${{ vars.TRACKER_SOURCE }}
  INSTALL: |
    python3 -m venv "$HOME/.tracker-venv"
    "$HOME/.tracker-venv/bin/pip" install --quiet "${SOURCE:?Set the repository variable TRACKER_SOURCE}"
    "$HOME/.tracker-venv/bin/pip" install --quiet --force-reinstall --no-deps "$SOURCE"

jobs:
  night:
    name: Fix the date  # a shard may start after midnight
    runs-on: [self-hosted, linux]
    outputs:
      date: ${{ steps.date.outputs.date }}
    steps:
      - id: date
        run: echo "date=$(TZ=UTC date +%F)" >> "$GITHUB_OUTPUT"  # the `timezone` of tracker.yaml

  shard:
    name: Measure
    needs: night
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    runs-on: [self-hosted, linux, "shard-${{ matrix.shard }}"]  # a baseline belongs to one machine
    timeout-minutes: 720
    permissions:
      contents: read  # check the code out
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Install the tracker
        run: sh -ec "$INSTALL"
      - name: Measure
        env:
          NIGHT: ${{ needs.night.outputs.date }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: exec "$HOME/.tracker-venv/bin/tracker" nightly --shard "$SHARD" --date "$NIGHT" --budget-s 0 --db "$RUNNER_TEMP/shard.db"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard.db
          overwrite: true

  report:
    name: Merge and report
    needs: shard
    if: always()
    runs-on: [self-hosted, linux]  # add the label of the machine that keeps the database
    permissions:
      actions: read  # fetch the shards
      contents: read  # read tracker.yaml
      issues: write  # post the report
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Install the tracker
        run: sh -ec "$INSTALL"
      - name: Merge and post
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          gh run download "$GITHUB_RUN_ID" --pattern 'shard-*' --dir "$RUNNER_TEMP/shards"
          exec "$HOME/.tracker-venv/bin/tracker" merge --post "$RUNNER_TEMP"/shards/*/shard.db
