# Carry out the /tracker commands in comments. `tracker init` writes this to .github/workflows/, beside
# nightly.yml, whose set-up it shares.
#
# It must run on the machine that has the database. Register a second runner there, under the same user, and
# it starts while a night is being measured. With one runner, the night itself answers between its cases.
#
# It checks out the default branch. The tracker then asks who wrote the comment, and obeys only those with
# write permission. It runs a fork's code only if `github.allow_forks` is set. Only the job `patch` may write
# contents, and that runs none of the project's code.
name: respond

on:
  issue_comment:  # zizmor: ignore[dangerous-triggers] No word of the comment reaches a shell; see above.
    types: [created]

permissions: {}

# A group for each comment, so that a long comparison holds no other command up.
concurrency:
  group: tracker-respond-${{ github.event.comment.id }}
  cancel-in-progress: false

jobs:
  respond:
    name: Carry out and answer
    # The tracker asks who may write. The comment's `author_association` cannot tell, since a private member
    # of the organisation may show as NONE there.
    if: >-
      contains(github.event.comment.body, '/tracker') && github.event.comment.user.type != 'Bot'
      && (github.event.issue.pull_request || !contains(github.event.comment.body, '/tracker patch'))
    runs-on: [self-hosted, linux]  # add your GPU machine's label
    timeout-minutes: 720
    permissions:
      contents: read  # check the code out
      issues: write  # answer, and update the issue
      pull-requests: write  # post a comparison
      statuses: write  # gate the merge
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0  # every branch, and no pull request's head
          persist-credentials: false
          lfs: ${{ vars.TRACKER_LFS == 'true' }}
          submodules: ${{ vars.TRACKER_SUBMODULES == 'true' && 'recursive' || 'false' }}
          token: ${{ secrets.TRACKER_CHECKOUT_TOKEN || github.token }}

      # The nightly workflow installs the tracker. exec, because a cancelled job signals only this shell.
      - name: Carry out and answer
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: exec "$HOME/.tracker-venv/bin/tracker" respond

  patch:
    name: Open a patch as a pull request
    if: >-
      contains(github.event.comment.body, '/tracker patch') && github.event.comment.user.type != 'Bot'
      && !github.event.issue.pull_request
    runs-on: [self-hosted, linux]  # add your GPU machine's label
    timeout-minutes: 30
    permissions:
      contents: write  # push the tracker's own branch
      issues: write  # answer, and update the issue
      pull-requests: write  # open the draft
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0  # the commit on which the patch was measured
          persist-credentials: false

      - name: Open and answer
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: exec "$HOME/.tracker-venv/bin/tracker" respond --no-measuring
