# A stand-in for actions/deploy-pages.
name: deploy-pages
description: Copy an artifact to the rehearsal's web folder
inputs: {artifact_name: {}}
runs:
  using: composite
  steps:
    - shell: bash
      env: {NAME: "${{ inputs.artifact_name }}"}
      run: cp -r "$REHEARSAL_ARTIFACTS/$GITHUB_RUN_ID/$NAME" "$HOME/pages"
