- name: Fetch the tracker  # If this server has a copy of its repository, `uses: OWNER/REPOSITORY@COMMIT` can do that.
  env:
    SOURCE: ${{ vars.TRACKER_SOURCE }}
    TOKEN: ${{ secrets.TRACKER_SOURCE_TOKEN }}
  run: |
    fail() { echo "::error::$1"; exit 1; }
    [[ $SOURCE =~ ^git\+([a-z]+://[^/]*/[^@#]+)@?([^#]*) ]] || fail "Set the repository variable TRACKER_SOURCE to git+URL."
    rm -rf .git/tracker
    HEADER="Authorization: Basic $(printf 'x-access-token:%s' "$TOKEN" | base64 -w0)" GIT_TERMINAL_PROMPT=0 \
      SSH_ASKPASS=false SSH_ASKPASS_REQUIRE=force git ${TOKEN:+--config-env=http.extraHeader=HEADER} \
      clone -q "${BASH_REMATCH[1]}" .git/tracker ||
      fail "TRACKER_SOURCE could not be fetched. If it is private, set the secret TRACKER_SOURCE_TOKEN."
    git -C .git/tracker checkout -q "${BASH_REMATCH[2]:-HEAD}" --
