# A stand-in for actions/checkout. It clones the rehearsal's project, and keeps the token unless told not to.
name: checkout
description: Clone the project
inputs:
  fetch-depth: {default: "1"}
  persist-credentials: {default: "true"}
  lfs: {default: "false"}
  submodules: {default: "false"}
  token: {default: "${{ github.token }}"}
runs:
  using: composite
  steps:
    - name: Clone
      shell: bash
      env:
        DEPTH: ${{ inputs.fetch-depth }}
        SUBMODULES: ${{ inputs.submodules }}
        TOKEN: ${{ inputs.token }}
        PERSIST: ${{ inputs.persist-credentials }}
      run: |
        options=()
        [ "$DEPTH" = 0 ] || options+=(--depth "$DEPTH")
        [ "$SUBMODULES" = false ] || options+=(--recurse-submodules)
        header="Authorization: Basic $(printf 'x-access-token:%s' "$TOKEN" | base64 -w0)"
        find . -mindepth 1 -delete
        GIT_TERMINAL_PROMPT=0 git -c http.extraHeader="$header" clone -q "${options[@]}" "$REHEARSAL_PROJECT" .
        if [ "$PERSIST" = true ]; then
          git config --file "$RUNNER_TEMP/credentials" "http.$GITHUB_SERVER_URL/.extraheader" "$header"
          git config "includeIf.gitdir:$PWD/.git.path" "$RUNNER_TEMP/credentials"
        fi
