# Measure a branch against its base and post the result on its pull request. Copy to
# .github/workflows/compare.yml, beside nightly.yml, whose set-up it shares.
#
# It runs the branch's code on your GPU machine. So only someone with write access can start it, and it
# knows only this repository's own branches: to measure a fork's commit, review it and push it to one.
name: compare

on:
  workflow_dispatch:
    inputs:
      head:
        description: Branch or commit to measure
        required: true
      base:
        description: Branch that it is to be merged into
        default: HEAD
      pull_request:
        description: Number of the pull request to post on
        type: number
        required: true
      only:
        description: Cases to measure, as a glob
        default: "*"

permissions: {}

concurrency:
  group: tracker-compare-${{ inputs.pull_request }}
  cancel-in-progress: true

jobs:
  compare:
    name: Measure and post
    runs-on: [self-hosted, linux]  # add your GPU machine's label
    timeout-minutes: 240
    permissions:
      contents: read  # check the code out
      pull-requests: write  # post the comparison
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0  # every branch, and no pull request's head
          persist-credentials: false
          lfs: ${{ vars.TRACKER_LFS == 'true' }}
          submodules: ${{ vars.TRACKER_SUBMODULES == 'true' && 'recursive' || 'false' }}
          token: ${{ secrets.TRACKER_CHECKOUT_TOKEN || github.token }}

      - name: Measure and post
        env:
          GITHUB_TOKEN: ${{ github.token }}
          BASE: ${{ inputs.base }}
          HEAD: ${{ inputs.head }}
          NUMBER: ${{ inputs.pull_request }}
          ONLY: ${{ inputs.only }}
        # The nightly workflow installs the tracker. exec, because a cancelled job signals only this shell.
        run: |
          for ref in "$BASE" "$HEAD"; do
            git branch --remotes --list 'origin/*' --contains="origin/$ref" 2>/dev/null | grep -q . ||
              git branch --remotes --list 'origin/*' --contains="$ref" | grep -q . ||
              { echo "Both commits must be on a branch of this repository."; exit 2; }
          done
          exec "$HOME/.tracker-venv/bin/tracker" compare --measure --only "$ONLY" --post-to "$NUMBER" -- "$BASE...$HEAD"
