# Measure a branch against its base, and post the result on its pull request.
#
# It runs the branch's code on your GPU machine. So only someone with write access can start it, and it
# knows only this repository's own branches: to measure a fork's commit, review it and push it to one.
name: compare
on:
  workflow_dispatch:
    inputs:
      head: {description: Branch or commit to measure, required: true}
      base: {description: Branch that it is to be merged into, default: HEAD}
      pull_request: {description: Number of the pull request to post on, type: number, required: true}
      only: {description: "Cases to measure, as a glob", default: "*"}
concurrency:
  group: tracker-compare-${{ inputs.pull_request }}
  cancel-in-progress: true
jobs:
  compare:
    runs-on: [self-hosted, linux]  # add your GPU machine's label
    timeout-minutes: 240
    permissions: {contents: read, pull-requests: write}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0  # every branch, and no pull request's head
          persist-credentials: false
          lfs: ${{ vars.TRACKER_LFS == 'true' }}
          submodules: ${{ vars.TRACKER_SUBMODULES == 'true' && 'recursive' || 'false' }}
          token: ${{ secrets.TRACKER_CHECKOUT_TOKEN || github.token }}
      - uses: OWNER/REPOSITORY@0000000000000000000000000000000000000000  # the tracker's; `tracker init` fills it in
        env:
          TRACKER_TORCH: ${{ vars.TRACKER_TORCH }}
          TRACKER_TORCH_INDEX: ${{ vars.TRACKER_TORCH_INDEX }}
        with:
          command: compare
          base: ${{ inputs.base }}
          head: ${{ inputs.head }}
          pull_request: ${{ inputs.pull_request }}
          args: --only="${{ inputs.only }}"
