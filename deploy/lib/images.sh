# shellcheck shell=bash
# Builds the programs, and from them one archive with the driver, simulator and workload images.

source "$REPO/deploy/lib/podman.sh"
source "$REPO/deploy/lib/base.sh"

IMAGES=$REPO/deploy/target/images.tar

# podman would raise these for a RUN step, which a machine that is itself a container may not allow.
BUILD_LIMITS=(--ulimit nofile=1024:1024 --ulimit nproc=1024:1024)

# Two threads that download one file would otherwise share its partial copy.
maven() {
  (cd "$REPO" && mvn --batch-mode --no-transfer-progress --threads 2 -Daether.connector.resumeDownloads=false "$@")
}

# Only what an image or a release holds, without the checks of `mvn verify`.
# shellcheck disable=SC2034,SC2054 # for the scripts that source this; Maven takes a list with commas
ONLY_THE_PROGRAMS=(-Prelease --projects kubelet-plugin,dra-controller,cli --also-make)

# build_programs MAVEN_OPTION...: names each module as it starts, and shows the rest of Maven's log only after a failure.
# shellcheck disable=SC2120 # deploy/release and deploy/demo pass options
build_programs() {
  local log=$REPO/deploy/target/maven.log
  install_build_tools
  step "Building the programs"
  mkdir -p "${log%/*}"
  maven -DskipTests package "$@" 2>&1 | tee "$log" |
    sed -En --unbuffered 's|^.INFO. Building ([^ ]+) .*\[([0-9]+)/([0-9]+)]$|    \1, \2 of \3|p' >&2 && return
  grep -v '^.INFO.' "$log" >&2
  die "the build failed; its whole log is $log"
}

build_images() {
  build_programs
  package_images
}

# Packages what was last built.
package_images() {
  local base target names=()
  set_up_podman
  step "Building the images"
  base=$(base_image "$OWN_ARCH")
  for target in driver simulator workload; do
    # The name is fully qualified. Otherwise podman would put the image under localhost/, where the kubelet does not
    # look.
    names+=("docker.io/ascend-dra/$target:dev")
    build_image "$target" "$base" --tag "${names[-1]}"
  done
  rm -f "$IMAGES.partial"
  quietly "${PODMAN[@]}" save --multi-image-archive --output "$IMAGES.partial" "${names[@]}"
  mv "$IMAGES.partial" "$IMAGES"
  quietly "${PODMAN[@]}" image prune --force --filter until=1h
}

# build_image TARGET BASE PODMAN_OPTION...
build_image() {
  quietly "${PODMAN[@]}" build --pull=never --network none "${BUILD_LIMITS[@]}" \
    --build-arg "BASE=$2" \
    --file "$REPO/deploy/Containerfile" --target "$1" "${@:3}" "$REPO"
}

require_images() {
  [[ -e $IMAGES ]] || die "no images have been built in this checkout; leave out --no-build"
}
