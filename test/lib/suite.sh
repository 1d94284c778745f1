# shellcheck shell=bash
# What test/run and test/bench share: the tools, the images, and a run of Maven against them.

source "$REPO/test/lib/tools.sh"
source "$REPO/test/lib/images.sh"

# Tests replace their cluster at will, so they stay clear of the one that deploy/demo leaves up.
export ASCEND_DRA_CLUSTER_DIR=${ASCEND_DRA_CLUSTER_DIR:-$STATE/test-$(fingerprint "$REPO")}

# run_integration MAVEN_OPTION...: runs classes of the test module against the images as last built.
run_integration() {
  local kubernetes
  kubernetes=$(tool kubernetes)
  trap 'stop_container_engine; "$REPO/test/cluster" down' EXIT
  start_container_engine
  # The modules that it depends on have to be in the same run, but their own tests need not run again.
  PATH=$kubernetes/bin:$PATH maven verify -DskipTests "$@"
}
