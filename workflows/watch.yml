# Say so on the issue when the nightly reports stop, and keep the badge on the branch tracker-badge true.
name: watch
on:  # zizmor: ignore[dangerous-triggers] It takes nothing from the run that starts it, and runs none of the project's code.
  schedule: [cron: "37 */6 * * *"]
  workflow_run: {workflows: [nightly], types: [completed]}
  workflow_dispatch:
concurrency: tracker-watch
jobs:
  watch:
    runs-on: ubuntu-24.04  # not your GPU machine, whose absence it must notice
    timeout-minutes: 15
    permissions: {contents: write, issues: write}  # Only the badge needs to write contents.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {persist-credentials: false}
      - uses: OWNER/REPOSITORY@0000000000000000000000000000000000000000  # the tracker's; `tracker init` fills it in
        with:
          command: watch
          args: --badge
          notify: ${{ secrets.TRACKER_NOTIFY }}
