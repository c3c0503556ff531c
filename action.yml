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

runs:
  using: composite
  steps:
    - name: Install LLVM 22
      id: setup
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/scripts/action" setup
    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/shiftlint
        key: shiftlint-${{ runner.arch }}-${{ steps.setup.outputs.key }}
    - name: Run shiftlint
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_OUTPUT_FILE: ${{ inputs.output-file }}
        INPUT_CHANGED_SINCE: ${{ inputs.changed-since }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/action" check
