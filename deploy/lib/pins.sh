# shellcheck shell=bash
# The Debian packages of the images' base, each pinned to a version and a checksum.

PINS=$REPO/deploy/base-packages.sha256
ARCHITECTURES=(amd64 arm64)
# The JRE's other dependencies serve only its graphics, smart cards and public CAs, which the programs do not use.
BASE_PACKAGES=(base-files busybox gcc-14-base libc6 libgcc-s1 libstdc++6 openjdk-25-jre-headless zlib1g)

# Prints the pins of what Debian serves now, as sha256sum does, for the architecture of the caller's `apt`.
current_pins() {
  "${apt[@]}" download --print-uris "${BASE_PACKAGES[@]}" | sed -E 's/^[^ ]+ ([^ ]+) .*SHA256:([0-9a-f]+).*/\2  \1/' |
    LC_ALL=C sort --key 2
}

# pins_of ARCHITECTURE
pins_of() { grep "_$1\.deb\$" "$PINS" || die "$PINS has no packages for $1; the images are for ${ARCHITECTURES[*]}"; }

# Turns pins into apt's NAME=VERSION.
pinned_versions() { sed -E 's/^[^ ]+  ([^_]+)_([^_]+)_.*/\1=\2/; s/%3a/:/'; }

# download_pinned FOLDER ARCHITECTURE: the folder's file `pins` lists what it got.
# Debian's mirrors drop a version once it is replaced. The demo and the tests then go on with the replacement, so that
# an older commit keeps working; require_pinned stops a release.
download_pinned() {
  local apt versions
  use_trixie "$1/.apt" "$2"
  cd "$1" || return
  pins_of "$2" >pins
  mapfile -t versions < <(pinned_versions <pins)
  if ! "${apt[@]}" download --print-uris "${versions[@]}" >/dev/null; then
    step "Debian has replaced a pinned package, so these images get its current ones. deploy/pin updates the pins"
    (cd .apt && current_pins) >pins
    mapfile -t versions < <(pinned_versions <pins)
  fi
  "${apt[@]}" download "${versions[@]}" || die "could not download ${versions[*]} from Debian 13"
  sha256sum --check --quiet pins || die "a package differs from its checksum in $PINS; do not use this mirror until you know why"
  rm -rf .apt
}

# packages_folder ARCHITECTURE: prints the folder that holds the base's packages.
packages_folder() {
  local pins folder
  pins=$(pins_of "$1")
  folder=$CACHE/packages-$1-$(fingerprint "$pins")
  cached "$folder" download_pinned "$1" >&2
  echo "$folder"
}

require_pinned() {
  local arch folder
  for arch in "${ARCHITECTURES[@]}"; do
    folder=$(packages_folder "$arch")
    pins_of "$arch" | diff - "$folder/pins" >&2 && continue
    # The next run asks the mirror again, which may only have been behind.
    rm "$folder/.complete"
    die "Debian has replaced the pinned packages above, usually with a security fix; run deploy/pin, and commit ${PINS#"$REPO"/}"
  done
}
