# The night on several GPU machines that share one database, in place of nightly.yml. It needs the setting `sync`, or
# PostgreSQL as `db`. Each machine posts to the one comment, and confirms and bisects what it has measured.
#
# A fork's pull request can ask for your runners too. Keep the repository private, or require approval for its workflows.
name: nightly
on:
  schedule: [cron: "17 18 * * *"]  # UTC
  workflow_dispatch:
permissions: {}
jobs:
  night:  # It fixes the date, since a shard may start after midnight.
    runs-on: [self-hosted, linux]
    outputs: {date: "${{ steps.date.outputs.date }}"}
    steps:
      - id: date
        run: echo "date=$(TZ=UTC date +%F)" >> "$GITHUB_OUTPUT"  # the `timezone` of tracker.yaml
  shard:
    needs: night
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
        of: [2]  # how many shards there are
    runs-on: [self-hosted, linux]  # add your GPU machines' label
    concurrency: tracker-shard-${{ matrix.shard }}
    timeout-minutes: 720
    permissions: {contents: read, issues: write, pull-requests: write, statuses: write}  # `sync` must write contents
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0  # results follow the order of the commits
          persist-credentials: false
          lfs: ${{ vars.TRACKER_LFS == 'true' }}
          submodules: ${{ vars.TRACKER_SUBMODULES == 'true' && 'recursive' || 'false' }}
          token: ${{ secrets.TRACKER_CHECKOUT_TOKEN || github.token }}
      - uses: OWNER/REPOSITORY@0000000000000000000000000000000000000000  # the tracker's; `tracker init` fills it in
        env:
          PGPASSWORD: ${{ secrets.TRACKER_DB_PASSWORD }}
          TRACKER_TORCH: ${{ vars.TRACKER_TORCH }}
          TRACKER_TORCH_INDEX: ${{ vars.TRACKER_TORCH_INDEX }}
        with:
          args: --shard=${{ matrix.shard }}/${{ matrix.of }} --date=${{ needs.night.outputs.date }}
          notify: ${{ secrets.TRACKER_NOTIFY }}
          timeout_minutes: 720  # the job's
