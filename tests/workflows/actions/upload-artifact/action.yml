# A stand-in for actions/upload-artifact. Like the real one, it refuses Enterprise Server and Gitea.
name: upload-artifact
description: Copy files to the rehearsal's store
inputs: {name: {}, path: {}, retention-days: {}, overwrite: {}}
runs:
  using: composite
  steps:
    - shell: bash
      env: {NAME: "${{ inputs.name }}", FILES: "${{ inputs.path }}"}
      run: upload "$NAME" "$FILES"
