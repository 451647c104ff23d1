# The night on several GPU machines, in place of nightly.yml. Label the runners shard-1, shard-2, ...
# It takes the same variables and secrets. The shards travel as artifacts, which Enterprise Server and Gitea
# refuse; there, let every machine write to one PostgreSQL database instead.
#
# These triggers do not keep forks off your GPU machine: a pull request brings workflow files of its own.
# Use a private repository, or require approval for the workflows of all outside contributors.
name: nightly

on:
  schedule:
    - cron: "17 18 * * *"  # UTC
    # The deadline. GitHub waits a day for an offline runner, so this run reports the shards that have come.
    - cron: "47 0 * * *"  # the same text as in the job `night`
  workflow_dispatch:

permissions: {}

env:
  SOURCE: ${{ vars.TRACKER_SOURCE }}
  TORCH: ${{ vars.TRACKER_TORCH }}
  TORCH_INDEX: ${{ vars.TRACKER_TORCH_INDEX }}
  INSTALL: |
    fail() { echo "::error::$1"; exit 1; }
    venv="$HOME/.tracker-venv" token="$SOURCE_TOKEN" wheels="$(mktemp -d -p "$RUNNER_TEMP")"
    unset SOURCE_TOKEN
    export GIT_TERMINAL_PROMPT=0 SSH_ASKPASS=false SSH_ASKPASS_REQUIRE=force PIP_NO_INPUT=1
    [ -n "$SOURCE" ] || fail "Set the repository variable TRACKER_SOURCE."
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || fail "python3 must be 3.11 or later."
    python3 -m venv "$venv" || fail "python3 cannot make an environment. On Debian, install python3-venv."
    # An earlier pip, such as Debian 12's, cannot read PyTorch's index.
    "$venv/bin/pip" install --quiet 'pip>=23.2' || fail "pip could not be upgraded. Check this machine's access to PyPI."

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

jobs:
  night:
    name: Fix the date  # a shard may start after midnight
    if: ${{ github.event.schedule != '47 0 * * *' }}
    runs-on: [self-hosted, linux]
    outputs:
      date: ${{ steps.date.outputs.date }}
    steps:
      - id: date
        run: echo "date=$(TZ=UTC date +%F)" >> "$GITHUB_OUTPUT"  # the `timezone` of tracker.yaml

  shard:
    name: Measure
    needs: night
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
        of: [2]  # how many shards there are
    runs-on: [self-hosted, linux, "shard-${{ matrix.shard }}"]  # a baseline belongs to one machine
    concurrency: tracker-shard-${{ matrix.shard }}
    timeout-minutes: 720
    permissions:
      contents: read  # check the code out
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
          lfs: ${{ vars.TRACKER_LFS == 'true' }}
          submodules: ${{ vars.TRACKER_SUBMODULES == 'true' && 'recursive' || 'false' }}
          token: ${{ secrets.TRACKER_CHECKOUT_TOKEN || github.token }}
      - name: Install the tracker
        id: install
        env:
          SOURCE_TOKEN: ${{ secrets.TRACKER_SOURCE_TOKEN }}
        run: exec bash -ec "$INSTALL"
      - name: Check the set-up
        run: '"$HOME/.tracker-venv/bin/tracker" doctor --db "$RUNNER_TEMP/shard.db"'
      - name: Measure
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        env:
          NIGHT: ${{ needs.night.outputs.date }}
          SHARD: ${{ matrix.shard }}/${{ matrix.of }}
        run: exec "$HOME/.tracker-venv/bin/tracker" nightly --shard "$SHARD" --date "$NIGHT" --budget-s 0 --db "$RUNNER_TEMP/shard.db"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: ${{ always() && steps.install.outcome == 'success' }}
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard.db
          overwrite: true
          retention-days: 3  # On the free plan, a private repository has 500 MB for all artifacts.

  report:
    name: Merge and report
    needs: [night, shard]
    if: always()
    runs-on: [self-hosted, linux]  # add the label of the machine that keeps the database
    concurrency: tracker-report
    permissions:
      actions: read  # fetch the shards
      contents: read  # read tracker.yaml
      issues: write  # post the report
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Install the tracker
        id: install
        env:
          HAS_CHAT: ${{ secrets.TRACKER_NOTIFY != '' && 'yes' || '' }}
          SOURCE_TOKEN: ${{ secrets.TRACKER_SOURCE_TOKEN }}
        run: exec bash -ec "$INSTALL"
      - name: Merge and post
        env:
          GITHUB_TOKEN: ${{ github.token }}
          TRACKER_NOTIFY: ${{ secrets.TRACKER_NOTIFY }}
          IS_DEADLINE: ${{ needs.night.result == 'skipped' }}
        run: |
          runs=$GITHUB_RUN_ID
          if [ "$IS_DEADLINE" = true ]; then
            # Only runs of these two events are sure to be ours, and not a pull request's.
            runs=$(for event in schedule workflow_dispatch; do
              for status in queued in_progress; do
                gh run list --workflow "$GITHUB_WORKFLOW" --event "$event" --status "$status" \
                  --json databaseId --jq '.[].databaseId'
              done
            done | sort -nu | grep -vx "$GITHUB_RUN_ID") || { echo "No night is overdue."; exit 0; }
          fi
          for run in $runs; do
            gh run download "$run" --pattern 'shard-*' --dir "$RUNNER_TEMP/shards/$run" ||
              echo "Run $run has sent no shard."
          done
          exec "$HOME/.tracker-venv/bin/tracker" merge --post "$RUNNER_TEMP"/shards/*/*/shard.db
