name: shiftlint
description: Report digit-count and varint-size loops in C, C++ and Rust as annotations

inputs:
  paths:
    description: Files and folders to check, one a line
    default: .
  args:
    description: More options for shiftlint, separated by spaces
    default: ""
  format:
    description: The report's format
    default: github
  output-file:
    description: A file for the report, in place of the log
    default: ""
  changed-since:
    description: Report only loops on lines that differ from this revision
    default: ""
  from:
    description: >-
      The path or URL of a wheel, an archive or a release's folder. Without it, a version tag uses
      its own release, and any other ref is built from source
    default: ""

runs:
  using: composite
  steps:
    - name: Choose a package, or install LLVM 22
      id: setup
      shell: bash
      env:
        INPUT_FROM: ${{ inputs.from }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/action" setup
    - id: cache
      if: steps.setup.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/shiftlint
        key: shiftlint-${{ runner.arch }}-${{ steps.setup.outputs.key }}
    - name: Build shiftlint
      if: steps.setup.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/scripts/action" build
    # Before the check, because a finding fails the job.
    - if: steps.setup.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/shiftlint
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - name: Run shiftlint
      shell: bash
      env:
        SHIFTLINT_FROM: ${{ steps.setup.outputs.from }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_OUTPUT_FILE: ${{ inputs.output-file }}
        INPUT_CHANGED_SINCE: ${{ inputs.changed-since }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/action" check
