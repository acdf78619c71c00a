name: mcpassay
description: Test an MCP server or client against the specification, with a job summary and annotations.
branding:
  icon: check-circle
  color: green

inputs:
  run:
    description: The mcpassay command, such as `server`, `client`, `fuzz server` or `report`.
    default: server
  url:
    description: The server's URL. With `command` too, the command is started and this URL is waited for.
  command:
    description: The command that starts the server or client. Quotes group words; nothing is expanded.
  headers:
    description: "Request headers, one `Name: value` a line."
  baseline:
    description: A baseline file of known failures.
  fail-on:
    description: The weakest level that fails the step, which is `must` unless you say `should` or `advice`.
  args:
    description: More arguments for mcpassay. Quotes group words; nothing is expanded.
  out:
    description: The folder for the reports.
    default: mcpassay-report
  working-directory:
    description: Where to run. Other paths are relative to it.
    default: .
  binary:
    description: An mcpassay that is already installed. Without it, this version of the action is built and cached.

outputs:
  exit-code:
    description: 0 passed, 1 failed, 2 bad usage, 3 no verdict.
    value: ${{ steps.test.outputs.exit-code }}
  reports:
    description: The absolute path of the folder with the reports.
    value: ${{ steps.test.outputs.reports }}

runs:
  using: composite
  steps:
    - id: source
      if: inputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action.sh" fingerprint
    - id: cache
      if: inputs.binary == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/mcpassay
        key: ${{ steps.source.outputs.key }}
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action.sh" build
    # Saved now, because a cache is not saved at the end of a job that fails.
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/mcpassay
        key: ${{ steps.source.outputs.key }}
    - id: test
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_RUN: ${{ inputs.run }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_HEADERS: ${{ inputs.headers }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_BINARY: ${{ inputs.binary }}
      run: bash "$GITHUB_ACTION_PATH/.github/action.sh" assay
