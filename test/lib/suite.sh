# shellcheck shell=bash
# What test/run and test/bench share: the tools, the images, and a run of Maven against them.

source "$REPO/test/lib/tools.sh"
source "$REPO/test/lib/images.sh"

# run_integration MAVEN_OPTION...: runs classes of the test module against the images as last built.
run_integration() {
  local kubernetes prometheus
  kubernetes=$(tool kubernetes)
  prometheus=$(tool prometheus)
  trap stop_container_engine EXIT
  start_container_engine
  # The modules that it depends on have to be in the same run, but their own checks need not run again.
  PATH=$kubernetes/bin:$prometheus/usr/bin:$PATH maven verify -DskipTests -Dspotless.check.skip -Dcheckstyle.skip "$@"
}
