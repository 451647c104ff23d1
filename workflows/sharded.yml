# The night on several GPU machines, in place of nightly.yml. Label the runners shard-1, shard-2, ...
# The shards travel as artifacts, which Enterprise Server and Gitea refuse.
#
# A fork's pull request can ask for your runners too. Keep the repository private, or require approval for its workflows.
name: nightly
on:
  schedule:
    - cron: "17 18 * * *"  # UTC
    # The deadline. GitHub waits a day for an offline runner, so this run reports the shards that have come.
    - cron: "47 0 * * *"  # the same text as in the job `night`
  workflow_dispatch:
permissions: {}
jobs:
  night:  # It fixes the date, since a shard may start after midnight, and sends the shards the earlier nights.
    if: ${{ github.event.schedule != '47 0 * * *' }}
    runs-on: [self-hosted, linux]  # add the label of the machine that keeps the database
    permissions: {contents: read}
    outputs: {date: "${{ steps.date.outputs.date }}"}
    steps:
      - id: date
        run: echo "date=$(TZ=UTC date +%F)" >> "$GITHUB_OUTPUT"  # the `timezone` of tracker.yaml
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {persist-credentials: false}
      - uses: OWNER/REPOSITORY@0000000000000000000000000000000000000000  # the tracker's; `tracker init` fills it in
        with: {command: history}
  shard:
    needs: night
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
        of: [2]  # how many shards there are
    runs-on: [self-hosted, linux, "shard-${{ matrix.shard }}"]  # a baseline belongs to one machine
    concurrency: tracker-shard-${{ matrix.shard }}
    timeout-minutes: 720
    permissions: {contents: read}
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
          TRACKER_TORCH: ${{ vars.TRACKER_TORCH }}
          TRACKER_TORCH_INDEX: ${{ vars.TRACKER_TORCH_INDEX }}
        with:
          command: shard
          shard: ${{ matrix.shard }}/${{ matrix.of }}
          history: true
          timeout_minutes: 720  # the job's
          args: --date=${{ needs.night.outputs.date }}
  report:
    needs: [night, shard]
    if: always()
    runs-on: [self-hosted, linux]  # add the label of the machine that keeps the database
    concurrency: tracker-report
    permissions: {contents: read, issues: write, actions: read}  # `sync` must write contents
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {persist-credentials: false}
      - uses: OWNER/REPOSITORY@0000000000000000000000000000000000000000  # the tracker's; `tracker init` fills it in
        with:
          command: merge
          deadline: ${{ needs.night.result == 'skipped' }}
          notify: ${{ secrets.TRACKER_NOTIFY }}
