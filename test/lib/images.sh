# shellcheck shell=bash
# Builds the programs, and from them one archive with the driver, simulator and workload images.

source "$REPO/test/lib/podman.sh"

IMAGES=$REPO/deploy/target/images.tar
BASE_IMAGE=localhost/ascend-dra/base:dev

# podman would raise these for a RUN step, which a machine that is itself a container may not allow.
BUILD_LIMITS=(--ulimit nofile=1024:1024 --ulimit nproc=1024:1024)

maven() { (cd "$REPO" && mvn --batch-mode --no-transfer-progress "$@"); }

build_images() {
  install_build_tools
  step "Building the programs"
  quietly maven --quiet -DskipTests package || die "the build failed"
  package_images
}

# Packages what was last built.
package_images() {
  local base target names=()
  set_up_podman
  step "Building the images"
  base=$(base_folder)
  import_base "$base" "$(dpkg --print-architecture)" "$BASE_IMAGE"
  for target in driver simulator workload; do
    # The name is fully qualified. Otherwise podman would put the image under localhost/, where the kubelet does not
    # look.
    names+=("docker.io/ascend-dra/$target:dev")
    build_image "$target" "$BASE_IMAGE" --tag "${names[-1]}"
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

base_folder() {
  local userland jdk base
  userland=$(tool userland)
  jdk=$(tool jdk)
  base=$CACHE/base-$(fingerprint "$userland" "$jdk" "$(declare -f make_base)")
  cached "$base" make_base "$userland" "$jdk"
  echo "$base"
}

# import_base FOLDER ARCHITECTURE NAME
import_base() {
  local version=${BASE_IMAGE%:*}:${1##*-}
  "${PODMAN[@]}" image exists "$version" ||
    quietly "${PODMAN[@]}" import --arch "$2" --change ENV=PATH=/opt/java/bin:/usr/local/bin:/usr/sbin:/usr/bin \
      "$1/root.tar" "$version"
  "${PODMAN[@]}" tag "$version" "$3"
}

# make_base FOLDER USERLAND JDK: what the release's base image provides, which is glibc, a shell and a JRE.
make_base() {
  local root=$1/root applet folder
  mkdir -p "$root"/{etc,opt/java,root,run,tmp,var/log,usr/{local/bin,sbin,lib64}}
  chmod 1777 "$root/tmp"
  cp -a "$2"/{etc,usr} "$root/"
  rm -rf "${root:?}"/usr/lib/*/gconv
  find "$root/usr/share" -type f ! -name copyright -delete
  find "$root/usr/share" \( -xtype l -o -type d -empty \) -delete
  for folder in bin sbin lib lib64; do ln -s "usr/$folder" "$root/$folder"; done
  ln -s ../run "$root/var/run"
  for applet in $(chroot "$root" busybox --list); do
    [[ -e $root/usr/bin/$applet ]] || ln -s busybox "$root/usr/bin/$applet"
  done
  printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/:/bin/false >"$root/etc/passwd"
  printf '%s\n' root:x:0: nogroup:x:65534: >"$root/etc/group"
  # conda-forge's JDK has no jmods for jlink, so the JRE is its runtime without the largest unused files.
  tar -C "$3/lib/jvm" -c --dereference --exclude={src.zip,ct.sym,'classes_*.jsa'} bin/java conf lib release |
    tar -C "$root/opt/java" -x
  cp -a "$3/lib/jvm/legal" "$root/opt/java/"
  tar -C "$root" -cf "$1/root.tar" .
  rm -rf "$root"
}
