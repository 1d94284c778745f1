# shellcheck shell=bash
# Builds the programs, and from them one archive with the driver, simulator and workload images.

source "$REPO/test/lib/podman.sh"

IMAGES=$REPO/deploy/target/images.tar
BASE_IMAGE=localhost/ascend-dra/base:dev

maven() { (cd "$REPO" && mvn --batch-mode --no-transfer-progress "$@"); }

build_images() {
  install_build_tools
  step "Building the programs"
  quietly maven --quiet -DskipTests package || die "the build failed"
  package_images
}

# Packages what was last built.
package_images() {
  local target names=()
  set_up_podman
  step "Building the images"
  import_base_image
  for target in driver simulator workload; do
    # Spelt out in full, or podman would file the image under localhost/, where the kubelet does not look.
    names+=("docker.io/ascend-dra/$target:dev")
    quietly "${PODMAN[@]}" build --pull=never --network none --build-arg "BASE=$BASE_IMAGE" \
      --file "$REPO/deploy/Containerfile" --target "$target" --tag "${names[-1]}" "$REPO"
  done
  rm -f "$IMAGES.partial"
  quietly "${PODMAN[@]}" save --multi-image-archive --output "$IMAGES.partial" "${names[@]}"
  mv "$IMAGES.partial" "$IMAGES"
  quietly "${PODMAN[@]}" image prune --force --filter until=1h
}

require_images() {
  [[ -e $IMAGES ]] || die "no images have been built in this checkout; leave out --no-build"
}

import_base_image() {
  local userland jdk base
  userland=$(tool userland)
  jdk=$(tool jdk)
  base=$CACHE/base-$(fingerprint "$userland" "$jdk" "$(declare -f make_base)")
  cached "$base" make_base "$userland" "$jdk"
  local version=${BASE_IMAGE%:*}:${base##*-}
  "${PODMAN[@]}" image exists "$version" ||
    quietly "${PODMAN[@]}" import --change ENV=PATH=/opt/java/bin:/usr/local/bin:/usr/sbin:/usr/bin \
      "$base/root.tar" "$version"
  "${PODMAN[@]}" tag "$version" "$BASE_IMAGE"
}

# make_base FOLDER USERLAND JDK: what the release's base image provides, which is glibc, a shell and a JRE.
make_base() {
  local root=$1/root applet folder
  mkdir -p "$root"/{etc,opt/java,root,run,tmp,var/log,usr/{local/bin,sbin,lib64}}
  chmod 1777 "$root/tmp"
  cp -a "$2"/{etc,usr} "$root/"
  rm -rf "${root:?}/usr/share" "$root"/usr/lib/*/gconv
  for folder in bin sbin lib lib64; do ln -s "usr/$folder" "$root/$folder"; done
  ln -s ../run "$root/var/run"
  for applet in $(chroot "$root" busybox --list); do
    [[ -e $root/usr/bin/$applet ]] || ln -s busybox "$root/usr/bin/$applet"
  done
  printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/:/bin/false >"$root/etc/passwd"
  printf '%s\n' root:x:0: nogroup:x:65534: >"$root/etc/group"
  # conda-forge's JDK has no jmods for jlink, so the JRE is its runtime less the largest unused files.
  tar -C "$3/lib/jvm" -c --dereference --exclude={src.zip,ct.sym,'classes_*.jsa'} bin/java conf lib release |
    tar -C "$root/opt/java" -x
  tar -C "$root" -cf "$1/root.tar" .
  rm -rf "$root"
}
