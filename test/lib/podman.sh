# shellcheck shell=bash
# podman from conda-forge, with a store that belongs to this checkout alone.

PODMAN_HOME=$REPO/deploy/target/podman

# Sets PODMAN to a command line that ignores the machine's own container settings.
set_up_podman() {
  local tools
  tools=$(tool podman)
  mkdir -p "$PODMAN_HOME/.config/containers"
  echo '{"default": [{"type": "insecureAcceptAnything"}]}' >"$PODMAN_HOME/.config/containers/policy.json"
  local run
  run=/run/ascend-dra-podman/$(fingerprint "$REPO")
  PODMAN=(env -u XDG_CONFIG_HOME "HOME=$PODMAN_HOME" "PATH=$tools/bin:$PATH" podman
    --root "$PODMAN_HOME/storage" --runroot "$run/storage" --tmpdir "$run/libpod"
    --runtime runc --cgroup-manager cgroupfs --events-backend file)
}
