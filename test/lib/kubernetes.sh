# shellcheck shell=bash
# The releases of Kubernetes that the local cluster can run. conda-forge packages the oldest. Each later one is a Go
# module in test/kubernetes, whose programs are built once and cached.

PACKAGED_RELEASE=1.34
# shellcheck disable=SC2034 # for the scripts that source this
DEFAULT_RELEASE=1.37

releases() { echo "$PACKAGED_RELEASE" "$(basename -a "$REPO"/test/kubernetes/*/ | xargs)"; }

# require_release VALUE: checks the value of --kubernetes.
require_release() {
  [[ $1 != *' '* && " $(releases) " == *" $1 "* ]] || die "--kubernetes is one of $(releases), not '$1'"
}

# feature_gates RELEASE on|off: prints those that differ from the release's defaults.
feature_gates() {
  # The kubelet's configuration needs this one, to restart a crashed container sooner.
  local backoff=KubeletCrashLoopBackOffMax=true
  case $1:$2 in
    1.3[45]:on) echo "$backoff" DRA{PartitionableDevices,ConsumableCapacity,DeviceTaints,ExtendedResource}=true ResourceHealthStatus=true ;;
    1.3[45]:off) echo "$backoff" ;;
    *:off) echo DRA{PartitionableDevices,ConsumableCapacity}=false ;;
  esac | tr ' ' ,
}

# kubernetes_programs RELEASE: prints the folder that holds its kube-apiserver, kubelet and so on.
kubernetes_programs() {
  local module=$REPO/test/kubernetes/$1 folder
  if [[ $1 == "$PACKAGED_RELEASE" ]]; then
    folder=$(tool kubernetes)
  else
    folder=$CACHE/kubernetes-$1-$(fingerprint "$(cat "$module"/go.{mod,sum})" "${TOOLS[go]}")
    cached "$folder" build_kubernetes "$module" >&2
  fi
  echo "$folder/bin"
}

# use_go_module MODULE: downloads its dependencies, and sets the caller's `go` to the command that works in it.
use_go_module() {
  go=$(tool go)
  # The GOGC of test/run would multiply the memory that the compiler and the linker take.
  go=(env -u GOROOT -u GOGC CGO_ENABLED=0 GOTOOLCHAIN=local "$go/bin/go" -C "$1")
  quietly "${go[@]}" mod download || die "could not get the Go modules of $1; check GOPROXY"
}

# Prints the folder that holds Kueue's program, CRDs and webhooks.
kueue_home() {
  local module=$REPO/test/kueue folder
  folder=$CACHE/kueue-$(fingerprint "$(cat "$module"/go.{mod,sum})" "${TOOLS[go]}")
  cached "$folder" build_kueue "$module" >&2
  echo "$folder"
}

# build_kueue FOLDER MODULE
build_kueue() {
  local go source
  use_go_module "$2"
  step "Building Kueue, which takes about 6 CPU-minutes the first time"
  "${go[@]}" build -buildvcs=false -trimpath -gcflags all=-dwarf=false -ldflags "-s -w" -o "$1/bin/" tool ||
    die "could not build Kueue"
  source=$("${go[@]}" list -m -f '{{.Dir}}' sigs.k8s.io/kueue)/config/components
  cp -r --no-preserve=mode "$source/crd/bases" "$1/crds"
  cp --no-preserve=mode "$source/webhook/manifests.yaml" "$1/webhooks.yaml"
}

# build_kubernetes FOLDER MODULE
build_kubernetes() {
  local go version minor stamp=-X=k8s.io/component-base/version packages
  use_go_module "$2"
  version=$("${go[@]}" list -m -f '{{.Version}}' k8s.io/kubernetes)
  IFS=. read -r _ minor _ <<<"$version"
  packages=$("${go[@]}" list -deps tool | wc -l)
  step "Building Kubernetes $version, which takes about 20 CPU-minutes the first time"
  # The programs take their defaults, feature gates among them, from the version that is stamped in.
  "${go[@]}" build -v -buildvcs=false -trimpath -gcflags all=-dwarf=false -o "$1/bin/" \
    -ldflags "-s -w $stamp.gitVersion=$version $stamp.gitMajor=1 $stamp.gitMinor=$minor" tool 2>&1 |
    show_build_progress "$packages" || die "could not build Kubernetes $version"
}

# `go build -v` prints each package as one word. Anything else is an error message.
show_build_progress() {
  local line compiled=0
  while IFS= read -r line; do
    if [[ $line == *' '* ]]; then
      printf '%s\n' "$line"
    elif ((++compiled % 200 == 0)); then
      printf '    %d of at most %d packages\n' "$compiled" "$1"
    fi
  done
}
