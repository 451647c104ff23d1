# A stand-in for actions/download-artifact, for an artifact of the same run.
name: download-artifact
description: Copy files from the rehearsal's store
inputs: {name: {}, path: {}}
runs:
  using: composite
  steps:
    - shell: bash
      env: {NAME: "${{ inputs.name }}", FOLDER: "${{ inputs.path }}"}
      run: mkdir -p "$FOLDER" && cp -r "$REHEARSAL_ARTIFACTS/$GITHUB_RUN_ID/$NAME/." "$FOLDER"
