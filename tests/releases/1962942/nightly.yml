# `tracker init` writes this to .github/workflows/. These variables of the repository steer it:
#
#   TRACKER_SOURCE       where pip finds the tracker: git+https://HOST/OWNER/REPOSITORY@COMMIT
#   TRACKER_TORCH        the torch to install, such as `torch==2.11.0 torchcodec`; by default the newest
#   TRACKER_TORCH_INDEX  its index, such as https://download.pytorch.org/whl/cu126; by default PyPI
#   TRACKER_LFS          `true` to fetch Git LFS files
#   TRACKER_SUBMODULES   `true` to fetch submodules
#   TRACKER_PAGES        `true` to publish the dashboard; also set the source of Pages to GitHub Actions
#
# The secret TRACKER_SOURCE_TOKEN reads a private TRACKER_SOURCE. The secret TRACKER_CHECKOUT_TOKEN reads
# this repository and its private submodules. The secret TRACKER_NOTIFY holds the addresses of chats.
#
# These triggers do not keep forks off your GPU machine: a pull request brings workflow files of its own.
# Use a private repository, or require approval for the workflows of all outside contributors.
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
      pull-requests: write  # answer a comment that is still waiting, and find a culprit's author
      statuses: write  # likewise, for a comparison
    env:
      # Enterprise Server and Gitea refuse these releases of the artifact actions.
      HAS_ARTIFACTS: ${{ github.server_url == 'https://github.com' || endsWith(github.server_url, '.ghe.com') }}
    outputs:
      pages: ${{ steps.pages.outcome == 'success' && format('pages-{0}', github.run_attempt) || '' }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0  # results follow the order of the commits
          persist-credentials: false
          lfs: ${{ vars.TRACKER_LFS == 'true' }}
          submodules: ${{ vars.TRACKER_SUBMODULES == 'true' && 'recursive' || 'false' }}
          token: ${{ secrets.TRACKER_CHECKOUT_TOKEN || github.token }}

      # Outside the workspace, which every checkout wipes. So is the database.
      - name: Install the tracker
        id: install
        env:
          SOURCE: ${{ vars.TRACKER_SOURCE }}
          HAS_CHAT: ${{ secrets.TRACKER_NOTIFY != '' && 'yes' || '' }}
          SOURCE_TOKEN: ${{ secrets.TRACKER_SOURCE_TOKEN }}
          TORCH: ${{ vars.TRACKER_TORCH }}
          TORCH_INDEX: ${{ vars.TRACKER_TORCH_INDEX }}
        run: |
          fail() { echo "::error::$1"; exit 1; }
          venv="$HOME/.tracker-venv" token="$SOURCE_TOKEN" wheels="$(mktemp -d -p "$RUNNER_TEMP")"
          unset SOURCE_TOKEN
          export GIT_TERMINAL_PROMPT=0 SSH_ASKPASS=false SSH_ASKPASS_REQUIRE=force PIP_NO_INPUT=1
          [ -n "$SOURCE" ] || fail "Set the repository variable TRACKER_SOURCE."
          python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || fail "python3 must be 3.11 or later."
          python3 -m venv "$venv" || fail "python3 cannot make an environment. On Debian, install python3-venv."

          # torch is installed first, and again when the choice changes. Nothing may replace it.
          read -ra torch <<<"${TORCH:-torch}"
          printf '%s\n' "${torch[@]}" >"$wheels/torch.txt"
          if [ -n "$TORCH$TORCH_INDEX" ] && ! grep -qsxF -- "$TORCH $TORCH_INDEX" "$venv/torch-choice"; then
            "$venv/bin/pip" install --quiet --force-reinstall ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} "${torch[@]}" ||
              fail "torch could not be installed. Check TRACKER_TORCH and TRACKER_TORCH_INDEX."
            echo "$TORCH $TORCH_INDEX" >"$venv/torch-choice"
          fi

          # Only this one command sees the token. The empty helper keeps git from storing it.
          (
            if [ -n "$token" ]; then
              export SOURCE_TOKEN="$token" GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=credential.helper GIT_CONFIG_VALUE_0=
              export GIT_CONFIG_KEY_1=credential.helper
              export GIT_CONFIG_VALUE_1="!answer() { echo username=x-access-token; echo password=\$SOURCE_TOKEN; }; answer"
            fi
            "$venv/bin/pip" wheel --quiet --no-deps --wheel-dir "$wheels" "$SOURCE"
          ) || fail "TRACKER_SOURCE could not be fetched. If it is private, set the secret TRACKER_SOURCE_TOKEN."
          "$venv/bin/pip" install --quiet --force-reinstall --no-deps "$wheels"/*.whl
          "$venv/bin/pip" install --quiet --constraint "$wheels/torch.txt" "$wheels"/*.whl ${HAS_CHAT:+apprise}

      # A fault turns the job red. The night still measures what it can.
      - name: Check the set-up
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: '"$HOME/.tracker-venv/bin/tracker" doctor'

      - name: Measure and post
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        env:
          GITHUB_TOKEN: ${{ github.token }}
          TRACKER_NOTIFY: ${{ secrets.TRACKER_NOTIFY }}
          REF: ${{ inputs.ref || 'HEAD' }}
          AGAIN: ${{ inputs.again && 'yes' || '' }}
        # exec, because a cancelled job signals only this shell.
        run: exec "$HOME/.tracker-venv/bin/tracker" nightly --post --ref "$REF" ${AGAIN:+--again}

      - name: Back the database up
        id: backup
        if: ${{ always() && steps.install.outcome == 'success' }}
        run: '"$HOME/.tracker-venv/bin/tracker" backup "$RUNNER_TEMP/tracker.db"'

      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: ${{ always() && steps.backup.outcome == 'success' && env.HAS_ARTIFACTS == 'true' }}
        with:
          name: tracker-db-${{ github.run_attempt }}
          path: ${{ runner.temp }}/tracker.db
          retention-days: 30

      - name: Build the dashboard
        id: site
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: '"$HOME/.tracker-venv/bin/tracker" site "$RUNNER_TEMP/site"'

      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: ${{ !cancelled() && steps.site.outcome == 'success' && env.HAS_ARTIFACTS == 'true' }}
        with:
          name: dashboard-${{ github.run_attempt }}
          path: ${{ runner.temp }}/site
          retention-days: 7

      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        id: pages
        if: ${{ !cancelled() && steps.site.outcome == 'success' && env.HAS_ARTIFACTS == 'true' && vars.TRACKER_PAGES == 'true' }}
        with:
          name: pages-${{ github.run_attempt }}
          path: ${{ runner.temp }}/site

      - name: Keep a week of backups, and the dashboard, on this machine
        if: ${{ always() && steps.backup.outcome == 'success' && env.HAS_ARTIFACTS != 'true' }}
        run: |
          kept="$HOME/tracker-artifacts/$GITHUB_REPOSITORY"
          mkdir -p "$kept"
          mv "$RUNNER_TEMP/tracker.db" "$kept/tracker-$(LC_ALL=C date +%a).db"
          if [ -d "$RUNNER_TEMP/site" ]; then
            rm -rf "$kept/site"
            mv "$RUNNER_TEMP/site" "$kept/site"
          fi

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
