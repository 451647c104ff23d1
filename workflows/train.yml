# Training to accuracy. Copy to .github/workflows/train.yml, beside nightly.yml, whose set-up it shares.
#
# It starts every day: on the suite's `days` it begins a training, and on others it goes on with one.
# A runner does one job at a time, so the budget must end before the nightly run is due.
name: train

on:
  schedule:
    - cron: "47 5 * * *"  # UTC
  workflow_dispatch:
    inputs:
      again:
        description: Drop any checkpoint and start anew
        type: boolean
        default: false

permissions: {}

concurrency:
  group: tracker-train
  cancel-in-progress: false

jobs:
  train:
    name: Train and report
    runs-on: [self-hosted, linux]  # add your GPU machine's label
    timeout-minutes: 660  # more than `train_budget_s`
    permissions:
      contents: read  # check the code out
      issues: write  # post the report
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0  # a training goes on with an older commit
          persist-credentials: false
          lfs: ${{ vars.TRACKER_LFS == 'true' }}
          submodules: ${{ vars.TRACKER_SUBMODULES == 'true' && 'recursive' || 'false' }}
          token: ${{ secrets.TRACKER_CHECKOUT_TOKEN || github.token }}

      - name: Train and post
        env:
          GITHUB_TOKEN: ${{ github.token }}
          AGAIN: ${{ inputs.again && 'yes' || '' }}
        # The nightly workflow installs the tracker. exec, because a cancelled job signals only this shell.
        run: exec "$HOME/.tracker-venv/bin/tracker" train --post ${AGAIN:+--again}
