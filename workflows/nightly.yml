# A fork's pull request can ask for your runner too. Keep the repository private, or require approval for its workflows.
name: nightly
on:
  schedule: [cron: "17 18 * * *"]  # UTC; off the hour, when GitHub delays or drops the most runs
  workflow_dispatch:
    inputs:
      ref: {description: Commit or branch to measure (needs `repo` in tracker.yaml), default: HEAD}
      again: {description: Measure finished cases anew, type: boolean, default: false}
concurrency: tracker-nightly
jobs:
  nightly:
    runs-on: [self-hosted, linux]  # add your GPU machine's label
    timeout-minutes: 720
    permissions: {contents: read, issues: write, pull-requests: write, statuses: write}  # `sync` must write contents
    outputs: {pages: "${{ steps.tracker.outputs.pages }}"}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0  # results follow the order of the commits
          persist-credentials: false
          lfs: ${{ vars.TRACKER_LFS == 'true' }}
          submodules: ${{ vars.TRACKER_SUBMODULES == 'true' && 'recursive' || 'false' }}
          token: ${{ secrets.TRACKER_CHECKOUT_TOKEN || github.token }}
      - uses: OWNER/REPOSITORY@0000000000000000000000000000000000000000  # the tracker's; `tracker init` fills it in
        id: tracker
        env:
          TRACKER_TORCH: ${{ vars.TRACKER_TORCH }}
          TRACKER_TORCH_INDEX: ${{ vars.TRACKER_TORCH_INDEX }}
        with:
          args: --ref="${{ inputs.ref || 'HEAD' }}" ${{ inputs.again && '--again' || '' }}
          notify: ${{ secrets.TRACKER_NOTIFY }}
          timeout_minutes: 720  # the job's
          pages: ${{ vars.TRACKER_PAGES }}
  pages:  # A job of its own, so that the code under test never runs beside these permissions.
    needs: nightly
    if: ${{ !cancelled() && needs.nightly.outputs.pages }}
    runs-on: ubuntu-24.04
    permissions: {pages: write, id-token: write}
    environment: {name: github-pages, url: "${{ steps.deploy.outputs.page_url }}"}
    steps:
      - uses: actions/deploy-pages@368f82528645a54fb793d4d04e342629a3f51346 # v5.0.1
        id: deploy
        with: {artifact_name: "${{ needs.nightly.outputs.pages }}"}
