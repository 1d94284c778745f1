# shellcheck shell=bash
# shellcheck disable=SC2034 # the addresses are for node-init and node-setup.sh
# The local cluster's one node, seen from outside: finding it, entering it and removing it.

DIR=$(realpath -m -- "${ASCEND_DRA_CLUSTER_DIR:-${XDG_STATE_HOME:-$HOME/.local/state}/ascend-dra/cluster}")
NODE=node-1
NODE_IP=10.88.0.1
# The `kubernetes` Service's address. It is on the node's loopback interface, so no kube-proxy is needed.
API_IP=10.96.0.1

# Sets NODE_PID to the node's first process. Ids are reused, so its command line has to name our folder.
find_node() {
  local command
  { read -r NODE_PID <"$DIR/pid" && mapfile -d '' command <"/proc/$NODE_PID/cmdline"; } 2>/dev/null &&
    [[ ${command[1]:-} == */test/lib/node-init && ${command[2]:-} == "$DIR" ]]
}

require_node() { find_node || die "no cluster is running in $DIR; start one with test/cluster up"; }

# Replaces this shell with a command on the node.
enter_node() {
  require_node
  PATH=$DIR/bin:$REPO/cli/bin:$REPO/native/target/$HOSTTYPE/simulator/bin:$PATH KUBECONFIG=$DIR/kubeconfig \
    KUBECACHEDIR=$DIR/kubectl-cache \
    exec nsenter --target "$NODE_PID" --net --mount --pid --uts --ipc --cgroup --wdns="$PWD" -- "$@"
}

on_node() { (enter_node "$@"); }

# require_program NAME: sets PROGRAM to the stem of the files by which node-init supervises it.
require_program() {
  require_node
  PROGRAM=$DIR/programs/$1
  [[ -p $PROGRAM.start ]] || die "the node has no program '$1'; choose from: $(basename -s .start "$DIR"/programs/*.start | xargs)"
}

stop_program() {
  require_program "$1"
  [[ ! -e $PROGRAM.pid ]] || on_node bash -c "kill -KILL $(<"$PROGRAM.pid")"
  await 60 test ! -e "$PROGRAM.pid" || die "$1 did not end"
}

start_program() {
  require_program "$1"
  [[ -e $PROGRAM.pid ]] || echo >"$PROGRAM.start"
  await 180 on_node kubectl get --raw /readyz || die "the API server is not ready; see the logs in $DIR/log"
}

remove_node() {
  [[ -e $DIR ]] || return 0
  if [[ ! -e $DIR/.ascend-dra-cluster ]]; then
    [[ -z $(ls -A "$DIR") ]] ||
      die "$DIR holds files that are not a cluster's; point ASCEND_DRA_CLUSTER_DIR at a new or empty folder"
    return 0
  fi
  # The kernel kills every process of a PID namespace when the first one exits, which also removes the mounts.
  if find_node; then kill -KILL "$NODE_PID"; fi
  [[ ! -e $DIR/cgroups ]] || await 60 remove_cgroups "$DIR/cgroups" ||
    die "processes remain in the control groups listed in $DIR/cgroups; end them and try again"
  # The marker is deleted last, so that an interrupted removal can be repeated.
  find "$DIR" -mindepth 1 -maxdepth 1 ! -name .ascend-dra-cluster -exec rm -rf --one-file-system {} +
  rm -r "$DIR"
}
