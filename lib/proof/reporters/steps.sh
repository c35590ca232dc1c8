#!/usr/bin/env bash
# A shell for checks and package scripts, in which a red step of `a && b` does not hide the steps after it.
# Each red step that is not a test runner is noted, and is then compared between commits as a test is.

# Package managers that a test starts get a plain shell.
if [ -n "$FOREMAN_IN_RUNNER" ] || [ -z "$FOREMAN_REPORTS" ]; then exec sh "$@"; fi
[ "$1" = -o ] && set -o "$2" && shift 2
[ "$2" = -- ] && shift
_script=$2
set --

_lint='^(npx |(npm|pnpm|yarn|bun)( run| run-script| exec)? |python3? -m |(uv|poetry) run )?((test:)?(lint|format|type-?check|types)[-:a-z]*|audit|aud|xo|eslint|standard|prettier|biome|oxlint|tsd|check-dts|size-limit|publint|knip|tsc .*--noEmit|ruff|flake8|pylint|mypy|black|isort|go vet|golangci-lint|cargo (fmt|clippy))( |$)'
_build='^(npm|pnpm|yarn|bun)( run| run-script)? (build|compile)[-:a-z]*$'
_in_workspaces='^pnpm( .*)? (-r|--recursive|-F|--filter)'
_node_test='^node --test( ["'\'']?[[:alnum:]_./*][[:alnum:]_./*"'\''-]*)*$'
_turbo='^(npx |pnpm (exec )?|yarn |bunx )?turbo (run )?test[-:a-z]*( --[a-z][^ ]*)*$'

_steps=()
if [[ $_script == *'||'* || $_script == *';'* || $_script == *'#'* || $_script == *$'\n'* ]]; then
  _steps=("$_script")
else
  _rest=$_script _step=
  while [[ $_rest == *'&&'* ]]; do
    _step+=${_rest%%&&*} _rest=${_rest#*&&}
    # An && inside quotes or brackets leaves a piece that does not parse.
    if bash -n -c "$_step" 2> /dev/null; then _steps+=("$_step") _step=; else _step+='&&'; fi
  done
  _steps+=("$_step$_rest")
fi

_has_reported() { _found=("$FOREMAN_REPORTS"/*) && [ "${_found[*]}" != "${_before[*]}" ]; }
_status=0
for _step in "${_steps[@]}"; do
  read -r -d '' _step <<< "$_step"
  [[ -n $FOREMAN_TESTS_ONLY && $_step =~ $_lint && $_step != *[\;\|\&$'\n']* ]] && continue
  # A build that opens a run is done once for a tree, however often its tests are repeated.
  _opening=
  if [[ -n $FOREMAN_TESTS_ONLY && -z $FOREMAN_SERVICES && $_step =~ $_build && ! $FOREMAN_HOME/stepped -nt $FOREMAN_HOME/began ]]; then
    _opening="$(git rev-parse HEAD) $PWD $_step"
    [[ -e $FOREMAN_HOME/built && $(< "$FOREMAN_HOME/built") == "$_opening" ]] && touch "$FOREMAN_HOME/stepped" && continue
    rm -f "$FOREMAN_HOME/built"
  fi
  # One package's red test must not hide the next package. Outside a workspace command pnpm would hide the failure.
  unset npm_config_bail pnpm_config_bail
  [[ $_step =~ $_in_workspaces ]] && export npm_config_bail=false pnpm_config_bail=false
  [[ $_step =~ $_turbo && $_step != *--continue* ]] && _step+=' --continue'
  export FOREMAN_STEP=step-$$-$RANDOM
  _before=("$FOREMAN_REPORTS"/*) _noted=
  [ -s "$FOREMAN_REPORTS/.steps" ] && _noted=$(< "$FOREMAN_REPORTS/.steps")
  if [[ $_step =~ $_node_test && -n $FOREMAN_FILES && $FOREMAN_FILES != *$'\n'* && $FOREMAN_ROOT/$FOREMAN_FILES == "$PWD"/* ]]; then
    # With one file and no options, the runner's own process would only start this one.
    NODE_TEST_CONTEXT=child NODE_TEST_WORKER_ID=1 node "$FOREMAN_ROOT/$FOREMAN_FILES"
  else
    eval "$_step"
  fi
  _code=$?
  if [[ -n $_opening && $_code = 0 && ! -s $FOREMAN_REPORTS/.steps ]] && ! _has_reported; then
    # What is older than this mark is not tidied away.
    printf %s "$_opening" > "$FOREMAN_HOME/built" && touch "$FOREMAN_HOME/began" && sleep 0.01
  fi
  : > "$FOREMAN_HOME/stepped"
  # `a || b` may forgive a red step inside it.
  [[ $_code = 0 && $_step == *'||'* ]] && printf %s "${_noted:+$_noted$'\n'}" > "$FOREMAN_REPORTS/.steps"
  [ $_code = 0 ] && continue
  [ $_status = 0 ] && _status=$_code
  _has_reported && continue
  _step=${_step//$'\n'/ }
  printf '%s\n' "$_step" >> "$FOREMAN_REPORTS/.steps"
  # In a run that may count as evidence, tests must not run on what a failed build left. Only a step that is red with
  # the change too is passed over there.
  if [[ $_step == 'cd '* ]] || [[ -n $FOREMAN_TESTS_ONLY && $'\n'$FOREMAN_RED_STEPS$'\n' != *$'\n'"$_step"$'\n'* ]]; then
    exit $_code
  fi
done

# A red `pretest` would keep `test` from starting. It has been noted.
[[ $npm_lifecycle_event == pretest* && -s $FOREMAN_REPORTS/.steps ]] && exit 0
exit $_status
