#!/usr/bin/env bash
# The steps of action.yml. Inputs arrive as INPUT_* variables, and no shell ever reads them as code.
# Keep to bash 3.2, which macOS has.
set -euo pipefail

# Names the cached binary after everything that it is built from.
fingerprint() {
  cd "$GITHUB_ACTION_PATH"
  local sources=(Cargo.toml Cargo.lock build.rs docs/report.schema.json protocol reference-* src suites templates) hash
  hash=$(find "${sources[@]}" -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin)
  echo "key=mcpassay-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$hash" >>"$GITHUB_OUTPUT"
}

build() {
  # Run from here, so that a toolchain pinned by the project under test is not used.
  cd "$GITHUB_ACTION_PATH"
  cargo install --locked --path . --root "$RUNNER_TEMP/mcpassay"
}

# Appends the words of $1 to the arguments. xargs understands quotes, and expands nothing.
add_words() {
  [[ $1 =~ [^[:space:]] ]] || return 0
  local words word
  words=$(printf '%s\n' "$1" | xargs printf '+%s\n') || {
    echo "::error title=mcpassay::An input has an unmatched quote."
    exit 2
  }
  while IFS= read -r word; do arguments+=("${word#+}"); done <<<"$words"
}

collect_arguments() {
  local header
  add_words "$INPUT_RUN"
  [ -z "$INPUT_URL" ] || arguments+=("$INPUT_URL")
  arguments+=("--out=$INPUT_OUT")
  [ -z "$INPUT_BASELINE" ] || arguments+=("--baseline=$INPUT_BASELINE")
  [ -z "$INPUT_FAIL_ON" ] || arguments+=("--fail-on=$INPUT_FAIL_ON")
  while read -r header; do
    [ -z "$header" ] || arguments+=("--header=$header")
  done <<<"$INPUT_HEADERS"
  add_words "$INPUT_ARGS"
  [ -z "$INPUT_COMMAND" ] || arguments+=(--)
  add_words "$INPUT_COMMAND"
}

assay() {
  local mcpassay="${INPUT_BINARY:-$RUNNER_TEMP/mcpassay/bin/mcpassay}" out="$INPUT_OUT" arguments=() code=0 token
  collect_arguments
  # The target's own process has no need of the inputs, which may hold credentials.
  unset "${!INPUT_@}"

  # The log quotes the target, so the runner must take no commands from it.
  token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  echo "::stop-commands::$token"
  "$mcpassay" "${arguments[@]}" 2>&1 || code=$?
  printf '\n::%s::\n' "$token"
  echo "exit-code=$code" >>"$GITHUB_OUTPUT"

  case $code in
    0 | 1 | 3)
      echo "reports=$(cd -- "$out" && { pwd -W 2>/dev/null || pwd; })" >>"$GITHUB_OUTPUT"
      cat -- "$out/report.md" >>"$GITHUB_STEP_SUMMARY"
      # Its exit code only repeats the verdict.
      "$mcpassay" report --format github -- "$out" 2>/dev/null || true
      ;;
    *) echo "::error title=mcpassay::mcpassay could not run (exit code $code). The log says why." ;;
  esac
  exit "$code"
}

case $1 in
  fingerprint) fingerprint ;;
  build) build ;;
  assay) assay ;;
  *) exit 2 ;;
esac
