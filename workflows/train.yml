# Training to accuracy. It starts every day: on the suite's `days` it begins a training, and on others it goes on with one.
# A runner does one job at a time, so the budget must end before the nightly run is due.
name: train
on:
  schedule: [cron: "47 5 * * *"]  # UTC
  workflow_dispatch:
    inputs:
      again: {description: Drop any checkpoint and start anew, type: boolean, default: false}
concurrency: tracker-train
jobs:
  train:
    runs-on: [self-hosted, linux]  # add your GPU machine's label
    timeout-minutes: 660  # more than `train_budget_s`
    permissions: {contents: read, issues: write}  # `sync` must write contents
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0  # a training goes on with an older commit
          persist-credentials: false
          lfs: ${{ vars.TRACKER_LFS == 'true' }}
          submodules: ${{ vars.TRACKER_SUBMODULES == 'true' && 'recursive' || 'false' }}
          token: ${{ secrets.TRACKER_CHECKOUT_TOKEN || github.token }}
      - uses: OWNER/REPOSITORY@0000000000000000000000000000000000000000  # the tracker's; `tracker init` fills it in
        env:
          TRACKER_TORCH: ${{ vars.TRACKER_TORCH }}
          TRACKER_TORCH_INDEX: ${{ vars.TRACKER_TORCH_INDEX }}
        with:
          command: train
          args: ${{ inputs.again && '--again' || '' }}
