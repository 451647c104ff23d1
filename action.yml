# The tracker as one step of a workflow. docs/github.md describes it, and workflows/ shows it in use.
#
# Inputs reach a shell only as variables. Those are named INPUT_*, and the tracker is started without them.
name: tracker
description: Measure a night and post its report, answer comments, or compare a pull request

inputs:
  command:
    description: nightly, train, respond, watch, compare, history, shard or merge
    default: nightly
  args:
    description: Further flags of that command. Quotes work as in a shell, and nothing is expanded.
    default: ""
  token:
    description: The token that posts, and that pushes the database under the setting `sync`
    default: ${{ github.token }}
  notify:
    description: The addresses of chats, from a secret
    default: ""
  timeout_minutes:
    description: For nightly and shard. The job's `timeout-minutes`, before which the night ends with what it has.
    default: "360"  # as a job's is
  pages:
    description: For nightly. `true` to upload the dashboard for GitHub Pages too.
    default: "false"
  base:
    description: For compare. The branch that `head` is to be merged into.
    default: ${{ github.event.pull_request.base.sha || 'HEAD' }}
  head:
    description: For compare. A branch of this repository, or a commit on one.
    default: ${{ github.event.pull_request.head.sha }}
  pull_request:
    description: For compare. The number of the pull request to post on.
    default: ${{ github.event.pull_request.number }}
  shard:
    description: For shard. This machine's share of the cases, as I/N.
    default: ""
  history:
    description: For shard. `true` to plan by what the command `history` has uploaded in this run.
    default: "false"
  deadline:
    description: For merge. `true` to take the shards of the runs that are still waiting, and not of this one.
    default: "false"

outputs:
  state:
    description: The colour of the night or the comparison, which is red, orange, yellow, green or white
    value: ${{ steps.run.outputs.state }}
  night:
    description: The night's date
    value: ${{ steps.run.outputs.night }}
  incidents:
    description: The numbers of the regressions and failures that are open, as a JSON list
    value: ${{ steps.run.outputs.incidents }}
  report:
    description: The path of a file that holds the report or the comparison, in Markdown
    value: ${{ steps.run.outputs.report }}
  dashboard:
    description: The path of the dashboard's folder
    value: ${{ steps.site.outputs.folder }}
  pages:
    description: The name of the artifact for actions/deploy-pages, if one was uploaded
    value: ${{ steps.pages.outcome == 'success' && format('pages-{0}', github.run_attempt) || '' }}

runs:
  using: composite
  steps:
    - name: Install the tracker
      id: install
      shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_MINUTES: ${{ inputs.timeout_minutes }}
      run: |  # zizmor: ignore[github-env] The folder that is put on the PATH holds only the script below.
        fail() { echo "::error::$1"; exit 1; }
        [[ $INPUT_COMMAND =~ ^(nightly|train|respond|watch|compare|history|shard|merge)$ ]] ||
          fail "The input 'command' must be nightly, train, respond, watch, compare, history, shard or merge."
        [[ $INPUT_MINUTES =~ ^[1-9][0-9]{0,4}$ ]] || fail "The input 'timeout_minutes' must be a whole number, such as 360."
        # A twentieth is left for the checkout before this step, and for the uploads after the night.
        echo "ends-at=$(($(date +%s) + INPUT_MINUTES * 57))" >>"$GITHUB_OUTPUT"
        [ -e .git ] || fail "The repository is not checked out. Put actions/checkout before this step."
        if git config --local --includes --get-regexp '^http\..*extraheader$' >/dev/null; then
          fail "The code under test could read the checkout's token. Give actions/checkout 'persist-credentials: false'."
        fi

        # The environment lies outside the workspace, which every checkout wipes. A runner that keeps it installs
        # again only when the tracker's files have changed, and then waits until no other job is using it.
        venv="$HOME/.tracker-venv"
        cd "$GITHUB_ACTION_PATH"
        digest=$(find pyproject.toml tracker db model_suites templates workflows -type f ! -name '*.pyc' -print0 |
          LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum)
        if ! grep -qsxF -- "$digest" "$venv/installed" || ! "$venv/bin/tracker" --version; then
          exec 9>>"$venv.lock"
          flock 9
          if ! "$venv/bin/python" -m pip --version &>/dev/null; then
            for python in python3 python3.{14,13,12,11} ""; do
              [ -n "$python" ] || fail "The tracker needs Python 3.11 or later. Install it, or add actions/setup-python."
              if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then break; fi
            done
            "$python" -m venv "$venv" || fail "$python cannot make an environment. On Debian, install python3-venv."
          fi
          rm -f "$venv/installed"
          "$venv/bin/python" -m pip install --quiet --no-input '.[chat,postgres]' ||
            fail "The tracker could not be installed. Check this machine's access to PyPI."
          echo "$digest" >"$venv/installed"
        fi

        # Later steps find `tracker`, and keep the `python` that they had.
        mkdir -p "$RUNNER_TEMP/tracker/bin"
        cat >"$RUNNER_TEMP/tracker/bin/tracker" <<'SCRIPT'
        #!/usr/bin/env bash
        for name in $(compgen -e INPUT_); do unset "$name"; done
        exec 9>>"$HOME/.tracker-venv.lock"
        flock --shared 9
        exec "$HOME/.tracker-venv/bin/tracker" "$@"
        SCRIPT
        chmod +x "$RUNNER_TEMP/tracker/bin/tracker"
        echo "$RUNNER_TEMP/tracker/bin" >>"$GITHUB_PATH"

        # Enterprise Server and Gitea refuse these releases of the artifact actions.
        if [[ $GITHUB_SERVER_URL == https://github.com || $GITHUB_SERVER_URL == *.ghe.com ]]; then
          echo "has-artifacts=true" >>"$GITHUB_OUTPUT"
        fi

    # A fault turns the job red. The night still measures what it can.
    - name: Check the set-up
      if: ${{ inputs.command == 'nightly' || inputs.command == 'shard' }}
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.command == 'nightly' && inputs.token || '' }}  # A shard posts nothing.
        TRACKER_NOTIFY: ${{ inputs.notify }}
        INPUT_COMMAND: ${{ inputs.command }}
      run: |
        [ "$INPUT_COMMAND" = shard ] || exec tracker doctor
        touch "$RUNNER_TEMP/tracker/empty.db"  # A shard has a database of its own, whatever the settings name.
        exec tracker doctor --db "$RUNNER_TEMP/tracker/empty.db"

    - name: Fetch the earlier nights
      if: ${{ !cancelled() && inputs.command == 'shard' && inputs.history == 'true' }}
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        name: tracker-history
        path: ${{ runner.temp }}/tracker

    # Each branch ends in exec, because a cancelled job signals only this shell.
    - name: Run the command
      id: run
      if: ${{ !cancelled() && steps.install.outcome == 'success' }}
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        TRACKER_NOTIFY: ${{ inputs.notify }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_HEAD: ${{ inputs.head }}
        INPUT_NUMBER: ${{ inputs.pull_request }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_HISTORY: ${{ inputs.history }}
        INPUT_ENDS_AT: ${{ steps.install.outputs.ends-at }}
        INPUT_DEADLINE: ${{ inputs.deadline }}
      run: |
        fail() { echo "::error::$1"; exit 2; }
        own="$RUNNER_TEMP/tracker"
        xargs -r printf '%s\0' <<<"$INPUT_ARGS" >"$own/args" || fail "The input 'args' has a quote that does not end."
        mapfile -d '' args <"$own/args"
        limit=--time-limit-s=$((INPUT_ENDS_AT - $(date +%s)))

        case $INPUT_COMMAND in
          nightly)
            exec tracker nightly --post "$limit" "${args[@]}"
            ;;
          train)
            exec tracker train --post "${args[@]}"
            ;;
          respond | watch)
            exec tracker "$INPUT_COMMAND" "${args[@]}"
            ;;
          compare)
            # A fork's commit is on no branch of this repository, so its code never runs here.
            for ref in "$INPUT_BASE" "$INPUT_HEAD"; do
              [ -n "$(git branch --remotes --list 'origin/*' --contains="origin/$ref" 2>/dev/null ||
                git branch --remotes --list 'origin/*' --contains="$ref" 2>/dev/null)" ] ||
                fail "Both commits must be on a branch of this repository."
            done
            exec tracker compare --measure ${INPUT_NUMBER:+"--post-to=$INPUT_NUMBER"} "${args[@]}" -- "$INPUT_BASE...$INPUT_HEAD"
            ;;
          history)
            exec tracker backup --or-empty "$own/history.db" "${args[@]}"
            ;;
          shard)
            [[ $INPUT_SHARD =~ ^([0-9]+)/[0-9]+$ ]] || fail "The input 'shard' must be I/N, such as 1/2."
            echo "shard=${BASH_REMATCH[1]}" >>"$GITHUB_OUTPUT"
            [ "$INPUT_HISTORY" != true ] || args+=(--history "$own/history.db")
            exec tracker nightly --shard "$INPUT_SHARD" --budget-s 0 --db "$own/shard.db" "$limit" "${args[@]}"
            ;;
          merge)
            runs=$GITHUB_RUN_ID
            if [ "$INPUT_DEADLINE" = true ]; then
              # Only runs of these two events are sure to be ours, and not a pull request's.
              for event in schedule workflow_dispatch; do
                for status in queued in_progress; do
                  gh run list --workflow "$GITHUB_WORKFLOW" --event "$event" --status "$status" \
                    --json databaseId --jq '.[].databaseId'
                done
              done >"$own/runs"
              runs=$(sort -nu "$own/runs" | grep -vx "$GITHUB_RUN_ID") || { echo "No night is overdue."; exit 0; }
            fi
            for run in $runs; do
              gh run download "$run" --pattern 'shard-*' --dir "$own/shards/$run" || echo "Run $run has sent no shard."
            done
            exec tracker merge --post "${args[@]}" "$own"/shards/*/*/shard.db
            ;;
        esac

    - name: Send the earlier nights
      if: ${{ inputs.command == 'history' }}
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: tracker-history
        path: ${{ runner.temp }}/tracker/history.db
        overwrite: true
        retention-days: 3

    - name: Send the shard
      if: ${{ always() && steps.run.outputs.shard }}
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: shard-${{ steps.run.outputs.shard }}
        path: ${{ runner.temp }}/tracker/shard.db
        overwrite: true
        retention-days: 3  # On the free plan, a private repository has 500 MB for all artifacts.

    - name: Back the database up
      id: backup
      if: ${{ always() && inputs.command == 'nightly' && steps.install.outcome == 'success' }}
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
      run: exec tracker backup "$RUNNER_TEMP/tracker/tracker.db"

    - name: Upload the backup
      if: ${{ always() && steps.backup.outcome == 'success' && steps.install.outputs.has-artifacts }}
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: tracker-db-${{ github.run_attempt }}
        path: ${{ runner.temp }}/tracker/tracker.db
        overwrite: true
        retention-days: 3

    - name: Build the dashboard
      id: site
      if: ${{ !cancelled() && inputs.command == 'nightly' && steps.install.outcome == 'success' }}
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        tracker site "$RUNNER_TEMP/tracker/site"
        echo "folder=$RUNNER_TEMP/tracker/site" >>"$GITHUB_OUTPUT"

    - name: Upload the dashboard
      if: ${{ !cancelled() && steps.site.outcome == 'success' && steps.install.outputs.has-artifacts }}
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: dashboard-${{ github.run_attempt }}
        path: ${{ runner.temp }}/tracker/site
        overwrite: true
        retention-days: 3

    - name: Upload the dashboard for Pages
      id: pages
      if: ${{ !cancelled() && steps.site.outcome == 'success' && steps.install.outputs.has-artifacts && inputs.pages == 'true' }}
      uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
      with:
        name: pages-${{ github.run_attempt }}
        path: ${{ runner.temp }}/tracker/site

    - name: Keep a week of backups, and the dashboard, on this machine
      if: ${{ always() && steps.backup.outcome == 'success' && !steps.install.outputs.has-artifacts }}
      shell: bash
      run: |
        kept="$HOME/tracker-artifacts/$GITHUB_REPOSITORY"
        mkdir -p "$kept"
        mv "$RUNNER_TEMP/tracker/tracker.db" "$kept/tracker-$(LC_ALL=C date +%a).db"
        if [ -d "$RUNNER_TEMP/tracker/site" ]; then
          rm -rf "$kept/site"
          cp -r "$RUNNER_TEMP/tracker/site" "$kept/site"
        fi
