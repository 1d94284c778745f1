# shellcheck shell=bash
# podman from conda-forge, with a store that belongs to this checkout alone.

PODMAN_HOME=$REPO/deploy/target/podman

# Sets PODMAN to a command line that ignores the machine's own container settings.
set_up_podman() {
  local tools
  tools=$(tool podman)
  mkdir -p "$PODMAN_HOME/.config/containers"
  echo '{"default": [{"type": "insecureAcceptAnything"}]}' >"$PODMAN_HOME/.config/containers/policy.json"
  # A path under the checkout could exceed the length limit of a socket's path.
  PODMAN_RUN=/run/ascend-dra-podman/$(fingerprint "$REPO")
  # skip_mount_home: a mount left inside the checkout would keep it from being deleted.
  PODMAN=(env -u XDG_CONFIG_HOME "HOME=$PODMAN_HOME" "PATH=$tools/bin:$PATH" PODMAN_IGNORE_CGROUPSV1_WARNING=1 podman
    --storage-driver overlay --storage-opt overlay.skip_mount_home=true
    --root "$PODMAN_HOME/storage" --runroot "$PODMAN_RUN/storage" --tmpdir "$PODMAN_RUN/libpod"
    --runtime runc --cgroup-manager cgroupfs --events-backend file)
}

# Points Testcontainers at a Docker engine if one runs, or else at a podman service of our own.
start_container_engine() {
  # Both would pull an image from a registry.
  export TESTCONTAINERS_RYUK_DISABLED=true TESTCONTAINERS_CHECKS_DISABLE=true
  if timeout 10 docker info >/dev/null 2>&1; then return; fi
  set_up_podman
  mkdir -p "$PODMAN_RUN"
  rm -f "$PODMAN_RUN/api.sock"
  export DOCKER_HOST=unix://$PODMAN_RUN/api.sock
  "${PODMAN[@]}" system service --time 0 "$DOCKER_HOST" >"$PODMAN_HOME/service.log" 2>&1 </dev/null &
  PODMAN_PID=$!
  await 30 test -S "$PODMAN_RUN/api.sock" || die "podman's service did not start: $(<"$PODMAN_HOME/service.log")"
}

stop_container_engine() {
  [[ -n ${PODMAN_PID:-} ]] || return 0
  "${PODMAN[@]}" rm --all --force --time 0 >/dev/null
  kill "$PODMAN_PID"
  wait "$PODMAN_PID" || true
}
