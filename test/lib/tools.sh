# shellcheck shell=bash
# The pinned programs that the scripts download, each set in a cached folder of its own.

# shellcheck source=test/lib/debian.sh
source "$REPO/test/lib/debian.sh"
# shellcheck source=test/lib/kubernetes.sh
source "$REPO/test/lib/kubernetes.sh"

# Each entry is an installer and its packages.
declare -A TOOLS=(
  [kubernetes]="conda_install kubernetes-server=1.34.3 kubernetes-node=1.34.3 kubernetes-client=1.34.3
    kubernetes-helm=4.2.0 runc=1.4.1 cni-plugins=1.3.0"
  # Debian 12's containerd 1.6 has no CDI. Debian 13's 1.7 has, and runs on Debian 12's libc.
  [runtime]="unpack_trixie containerd etcd-server busybox-static"
  [podman]="conda_install podman=5.8.2 runc=1.4.1"
  [go]="conda_install go-nocgo=1.26.3"
  [jdk]="conda_install openjdk=25.0.2"
  [userland]="unpack_trixie libc6 gcc-14-base libgcc-s1 libstdc++6 zlib1g busybox"
  [prometheus]="unpack_trixie prometheus promtool"
  [shellcheck]="conda_install shellcheck=0.11.0"
)

conda_client() {
  command -v micromamba || command -v mamba || command -v conda ||
    die "needs a conda client to get Kubernetes and podman from conda-forge; put micromamba, mamba or conda on root's PATH"
}

conda_install() {
  local folder=$1 client
  shift
  client=$(conda_client)
  quietly "$client" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" </dev/null ||
    die "could not get $* from conda-forge"
}

# cached FOLDER MAKER ARGUMENT...: runs `MAKER FOLDER ARGUMENT...` unless an earlier run finished. A conda environment
# cannot be moved, so a marker file records completion instead of a rename.
cached() {
  local folder=$1 maker=$2
  shift 2
  [[ ! -e $folder/.complete ]] || return 0
  mkdir -p "${folder%/*}"
  (
    flock 9
    [[ ! -e $folder/.complete ]] || exit 0
    step "Preparing $folder"
    rm -rf "$folder"
    "$maker" "$folder" "$@"
    touch "$folder/.complete"
  ) 9>"$folder.lock"
}

# tool NAME: prints the folder of a set in TOOLS, installing it first if need be.
tool() {
  local recipe folder
  read -ra recipe <<<"${TOOLS[$1]//$'\n'/ }"
  folder=$CACHE/$1-$(fingerprint "${recipe[@]}")
  cached "$folder" "${recipe[@]}" >&2
  echo "$folder"
}

# Reports missing prerequisites before anything slow starts.
require_prerequisites() {
  require_root
  compgen -G "$CACHE/kubernetes-*/.complete" >/dev/null || conda_client >/dev/null
}

install_build_tools() {
  local packages=(make gcc libc6-dev)
  command -v javac >/dev/null || packages+=(default-jdk-headless)
  command -v mvn >/dev/null || packages+=(maven)
  install_packages "${packages[@]}"
}
