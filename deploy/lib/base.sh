# shellcheck shell=bash
# The images' base: Debian 13's glibc, BusyBox and JRE. Its packages are unpacked and no installer runs, so that a base for
# the other architecture needs no emulator.

source "$REPO/deploy/lib/pins.sh"

OWN_ARCH=$(dpkg --print-architecture)

# base_folder ARCHITECTURE: prints the folder that holds its root.tar.
base_folder() {
  local packages own folder
  packages=$(packages_folder "$1")
  own=$(packages_folder "$OWN_ARCH")
  folder=$CACHE/base-$1-$(fingerprint "$(<"$packages/pins")" "$(declare -f make_base list_applets record_package)")
  cached "$folder" make_base "$1" "$packages" "$own" >&2
  echo "$folder"
}

# base_image ARCHITECTURE: prints its name in podman's store.
base_image() {
  local folder name
  folder=$(base_folder "$1")
  name=localhost/ascend-dra/base:${folder##*/base-}
  "${PODMAN[@]}" image exists "$name" ||
    quietly "${PODMAN[@]}" import --arch "$1" --change ENV=PATH=/opt/java/bin:/usr/local/bin:/usr/sbin:/usr/bin \
      "$folder/root.tar" "$name"
  echo "$name"
}

# make_base FOLDER ARCHITECTURE PACKAGES OWN_PACKAGES
make_base() {
  local root=$1/root archive applets applet
  umask 022
  mkdir -p "$root"/{opt,usr/local/bin,var/lib/dpkg/info}
  for archive in "$3"/*.deb; do dpkg -x "$archive" "$root"; done
  rm -rf "${root:?}"/usr/lib/{debug,*/gconv} "$root"/usr/lib/jvm/*/lib/server/classes_*.jsa "$root/var/run"
  find "$root/usr/share" -type f ! -name copyright ! -path '*/common-licenses/*' -delete
  find "$root/usr/share" \( -xtype l -o -type d -empty \) -delete
  ln -s ../run "$root/var/run"
  ln -s "../usr/lib/jvm/java-25-openjdk-$2" "$root/opt/java"
  applets=$(list_applets "$1/busybox" "$4")
  for applet in $applets; do
    [[ -e $root/usr/bin/$applet ]] || ln -s busybox "$root/usr/bin/$applet"
  done
  printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/:/bin/false >"$root/etc/passwd"
  printf '%s\n' root:x:0: nogroup:x:65534: >"$root/etc/group"
  for archive in "$3"/*.deb; do record_package "$archive" "$root"; done
  tar -C "$root" --sort=name --numeric-owner -cf "$1/root.tar" .
  rm -rf "$root" "$1/busybox"
}

# list_applets SCRATCH OWN_PACKAGES: only this machine's BusyBox can be asked.
list_applets() {
  local archive
  for archive in "$2"/{base-files,libc6,busybox}_*.deb; do dpkg -x "$archive" "$1"; done
  chroot "$1" /usr/bin/busybox --list
}

# record_package ARCHIVE ROOT: writes its entry in dpkg's database, which is what scanners read.
record_package() {
  local name sum file
  name=$(dpkg-deb --field "$1" Package)
  { dpkg-deb --field "$1" | sed '1a Status: install ok installed' && echo; } >>"$2/var/lib/dpkg/status"
  dpkg-deb --info "$1" md5sums | while read -r sum file; do
    [[ -e $2/$file ]] || continue
    echo "$sum  $file" >>"$2/var/lib/dpkg/info/$name.md5sums"
    echo "/$file" >>"$2/var/lib/dpkg/info/$name.list"
  done
}
