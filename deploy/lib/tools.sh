# shellcheck shell=bash
# The programs that build a release, each set in a cached folder of its own. test/lib/tools.sh adds those of the tests.

# shellcheck source=deploy/lib/debian.sh
source "$REPO/deploy/lib/debian.sh"

HELM=kubernetes-helm=4.2.0

# Each entry is an installer and its packages.
declare -A TOOLS=(
  [helm]="conda_install $HELM"
  [podman]="conda_install podman=5.8.2 runc=1.4.1"
  [syft]="conda_install syft=1.44.0"
)

conda_client() {
  command -v micromamba || command -v mamba || command -v conda ||
    die "needs a conda client to get podman and other tools from conda-forge; put micromamba, mamba or conda on root's PATH"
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
  compgen -G "$CACHE/podman-*/.complete" >/dev/null || conda_client >/dev/null
}

install_build_tools() {
  local packages=(make gcc libc6-dev)
  command -v javac >/dev/null || packages+=(default-jdk-headless)
  command -v mvn >/dev/null || packages+=(maven)
  install_packages "${packages[@]}"
}
