# Runs one check in a sandbox, and asks whichever test runner it starts for a report.
#
#   FOREMAN_CHECK, FOREMAN_SERVICES   the commands
#   FOREMAN_HOME                      holds these scripts, and `selection.json` when only some tests are wanted
#   FOREMAN_REPORTS                   gets every report
#
# The runners are reached through the environment, so the check may be any command, however it comes to start them.
export FOREMAN_ROOT=$PWD FOREMAN_REPORTS=$FOREMAN_HOME/reports
: > "$FOREMAN_HOME/started"
rm -rf "$FOREMAN_REPORTS"
mkdir -p "$FOREMAN_REPORTS" "$FOREMAN_HOME/bin"
# File times move in ticks, and what the check writes must be newer than the mark.
: > "$FOREMAN_HOME/tick"
[ "$FOREMAN_HOME/tick" -nt "$FOREMAN_HOME/started" ] || sleep 0.01

# Nothing outlives a command, so the services start inside the check's own.
if [ -n "$FOREMAN_SERVICES" ] && ! bash -c "$FOREMAN_SERVICES" > "$FOREMAN_HOME/services.log" 2>&1; then
  cat "$FOREMAN_HOME/services.log"
  echo "The services command failed."
  exit 69
fi

for program in go cargo bun; do
  [ ! -L "$FOREMAN_HOME/bin/$program" ] && command -v $program > /dev/null && ln -sf ../wrap.sh "$FOREMAN_HOME/bin/$program"
done
export PATH=$FOREMAN_HOME/bin:$PATH
export npm_config_script_shell=$FOREMAN_HOME/steps.sh pnpm_config_script_shell=$FOREMAN_HOME/steps.sh
# Turborepo would hide these variables from its tasks, and it and Nx would answer from their caches.
export TURBO_ENV_MODE=loose TURBO_FORCE=true NX_SKIP_NX_CACHE=true NX_DAEMON=false
# With these, line editors and colour libraries would act otherwise than where their tests were written.
unset TERM NO_COLOR
export NODE_OPTIONS="--require \"$FOREMAN_HOME/node.cjs\" $NODE_OPTIONS"
export PYTHONPATH=$FOREMAN_HOME/python${PYTHONPATH:+:$PYTHONPATH}
export PYTEST_ADDOPTS="--junitxml='\$FOREMAN_REPORTS/\$FOREMAN_STEP.xml' -o junit_family=xunit1 --continue-on-collection-errors --maxfail=0 $FOREMAN_PYTEST $PYTEST_ADDOPTS"
export TOX_OVERRIDE="testenv.pass_env+=FOREMAN_*,PYTEST_ADDOPTS"
export MAVEN_OPTS="$MAVEN_OPTS -Dmaven.test.failure.ignore=true $FOREMAN_MAVEN"
# Maven's linters are steps of its build. Like any others, they are left out where only the tests are wanted.
[ -z "$FOREMAN_TESTS_ONLY" ] || for plugin in rat checkstyle spotless.check enforcer animal.sniffer jacoco pmd spotbugs; do
  MAVEN_OPTS+=" -D$plugin.skip=true"
done

exec bash "$FOREMAN_HOME/steps.sh" -o pipefail -c "$FOREMAN_CHECK"
