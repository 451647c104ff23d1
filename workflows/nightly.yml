# `tracker init` writes this to .github/workflows/. The tracker is installed from TRACKER_SOURCE, a repository
# variable: git+https://HOST/OWNER/REPOSITORY@COMMIT
#
# To publish the dashboard, set the variable TRACKER_PAGES to true, and the source of Pages to GitHub Actions.
#
# Never add a pull_request trigger: it would run a stranger's code on your GPU machine.
name: nightly

on:
  schedule:
    - cron: "17 18 * * *"  # UTC; off the hour, when GitHub delays or drops the most runs
  workflow_dispatch:
    inputs:
      ref:
        description: Commit or branch to measure (needs `repo` in tracker.yaml)
        default: HEAD
      again:
        description: Measure finished cases anew
        type: boolean
        default: false

permissions: {}

concurrency:
  group: tracker-nightly
  cancel-in-progress: false

jobs:
  nightly:
    name: Measure and report
    runs-on: [self-hosted, linux]  # add your GPU machine's label
    timeout-minutes: 720
    permissions:
      contents: read  # check the code out
      issues: write  # post the report
    outputs:
      pages: ${{ steps.pages.outcome == 'success' && format('pages-{0}', github.run_attempt) || '' }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0  # results follow the order of the commits
          persist-credentials: false

      # Outside the workspace, which every checkout wipes. So is the database.
      - name: Install the tracker
        env:
          SOURCE: ${{ vars.TRACKER_SOURCE }}
        run: |
          python3 -m venv "$HOME/.tracker-venv"
          "$HOME/.tracker-venv/bin/pip" install --quiet "${SOURCE:?Set the repository variable TRACKER_SOURCE}"
          "$HOME/.tracker-venv/bin/pip" install --quiet --force-reinstall --no-deps "$SOURCE"

      - name: Measure and post
        env:
          GITHUB_TOKEN: ${{ github.token }}
          REF: ${{ inputs.ref || 'HEAD' }}
          AGAIN: ${{ inputs.again && 'yes' || '' }}
        # exec, because a cancelled job signals only this shell.
        run: exec "$HOME/.tracker-venv/bin/tracker" nightly --post --ref "$REF" ${AGAIN:+--again}

      - name: Back the database up
        if: always()
        run: '"$HOME/.tracker-venv/bin/tracker" backup "$RUNNER_TEMP/tracker.db"'

      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: always()
        with:
          name: tracker-db-${{ github.run_attempt }}
          path: ${{ runner.temp }}/tracker.db
          retention-days: 30

      - name: Build the dashboard
        id: site
        if: ${{ !cancelled() }}
        run: '"$HOME/.tracker-venv/bin/tracker" site "$RUNNER_TEMP/site"'

      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: ${{ !cancelled() && steps.site.outcome == 'success' }}
        with:
          name: dashboard-${{ github.run_attempt }}
          path: ${{ runner.temp }}/site
          retention-days: 7

      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        id: pages
        if: ${{ !cancelled() && steps.site.outcome == 'success' && vars.TRACKER_PAGES == 'true' }}
        with:
          name: pages-${{ github.run_attempt }}
          path: ${{ runner.temp }}/site

  # A job of its own, so that the code under test never runs beside these permissions.
  pages:
    name: Publish the dashboard
    needs: nightly
    if: ${{ !cancelled() && needs.nightly.outputs.pages }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      pages: write  # deploy
      id-token: write  # prove where the deployment comes from
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@368f82528645a54fb793d4d04e342629a3f51346 # v5.0.1
        id: deploy
        with:
          artifact_name: ${{ needs.nightly.outputs.pages }}
