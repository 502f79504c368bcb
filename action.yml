name: rocmcheck
description: Gate a container image for AMD GPUs, or check the runner's own GPU
inputs:
  image:
    description: The image, as `rocmcheck image` takes it. Without one, the runner itself is checked.
    default: ""
  target:
    description: The GPUs that the image must work on, with commas between them
    default: ""
  config:
    description: A policy file, which can also set any other option
    default: ""
  fail-on:
    description: fail, warn or never
    default: ""
  cache:
    description: Whether to keep what was learnt of the image's layers in GitHub's cache
    default: "true"
outputs:
  reports:
    description: A folder with report.json, report.html and report.sarif
    value: ${{ steps.check.outputs.reports }}
runs:
  using: composite
  steps:
    - if: inputs.image != '' && inputs.cache == 'true'
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/rocmcheck-layers
        key: rocmcheck-layers-${{ github.job }}-${{ github.run_id }}
        restore-keys: rocmcheck-layers-${{ github.job }}-
    - id: check
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/github-action"'
      env:
        INPUT_IMAGE: ${{ inputs.image }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_CACHE: ${{ inputs.cache }}
