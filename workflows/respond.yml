# Carry out the /tracker commands in comments. Only people with write permission are obeyed.
name: respond
on:
  issue_comment:  # zizmor: ignore[dangerous-triggers] It checks out the default branch, and no comment reaches a shell.
    types: [created]
concurrency: tracker-respond-${{ github.event.comment.id }}  # so that a long comparison holds no other command up
jobs:
  respond:
    # The tracker asks who may write. `author_association` cannot tell, since a private member may show as NONE.
    if: >-
      contains(github.event.comment.body, '/tracker') && github.event.comment.user.type != 'Bot'
      && (github.event.issue.pull_request || !contains(github.event.comment.body, '/tracker patch'))
    runs-on: [self-hosted, linux]  # add your GPU machine's label
    timeout-minutes: 720
    permissions: {contents: read, issues: write, pull-requests: write, statuses: write}  # `sync` must write contents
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
        with: {command: respond}
  patch:  # It pushes a branch and opens a draft, and runs none of the project's code.
    if: >-
      contains(github.event.comment.body, '/tracker patch') && github.event.comment.user.type != 'Bot'
      && !github.event.issue.pull_request
    runs-on: [self-hosted, linux]  # add your GPU machine's label
    timeout-minutes: 30
    permissions: {contents: write, issues: write, pull-requests: write}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: OWNER/REPOSITORY@0000000000000000000000000000000000000000  # the tracker's; `tracker init` fills it in
        with: {command: respond, args: --no-measuring}
