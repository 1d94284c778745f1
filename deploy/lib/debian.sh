# shellcheck shell=bash
# Debian packages: installed on this machine, or unpacked from Debian 13 into a folder.

apt_get() { DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 "$@" </dev/null; }

# install_packages NAME...: installs those that are missing.
install_packages() {
  command -v apt-get >/dev/null || die "needs Debian 12 or 13, whose packages it installs"
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  step "Installing ${missing[*]}"
  # Another apt may have locked the lists, or an unrelated source may be broken. Only a failed install is an error.
  apt_get update || true
  quietly apt_get install -y --no-install-recommends "${missing[@]}" ||
    die "apt could not install ${missing[*]}; check this machine's apt sources"
}

# debian_mirror LABEL: asking apt covers both formats of its sources.
debian_mirror() {
  # shellcheck disable=SC2016 # $(REPO_URI) is apt's own placeholder
  apt-get indextargets --format '$(REPO_URI)' "Label: $1" 'Component: main' | sed -n 1p
}

# use_trixie FOLDER ARCHITECTURE: reads the signed indexes of Debian 13 and its security updates into the folder, and sets
# the caller's `apt` to the command that uses them. The machine's own apt state is left alone.
use_trixie() {
  local suite mirror
  [[ -n $(debian_mirror Debian) ]] || apt_get update
  mkdir -p "$1"/{lists/partial,cache,parts}
  for suite in Debian:trixie Debian-Security:trixie-security; do
    mirror=$(debian_mirror "${suite%:*}")
    [[ -n $mirror ]] || die "apt knows no mirror of ${suite%:*} to get ${suite#*:} from; add one to its sources"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg target=Packages] $mirror ${suite#*:} main"
  done >"$1/sources.list"
  apt=(apt_get -o "Dir::Etc::SourceList=$1/sources.list" -o "Dir::Etc::SourceParts=$1/parts"
    -o "Dir::State::Lists=$1/lists" -o "Dir::Cache=$1/cache" -o Dir::State::status=/dev/null
    -o APT::Sandbox::User=root -o "APT::Architecture=$2" -o "APT::Architectures::=$2")
  "${apt[@]}" update --error-on=any || die "could not read the package lists of Debian 13; check this machine's apt sources"
}

# unpack_trixie FOLDER NAME...: unpacks the current versions of exactly these packages.
unpack_trixie() {
  local folder=$1 apt archive
  shift
  use_trixie "$folder/.apt" "$(dpkg --print-architecture)"
  (cd "$folder/.apt" && "${apt[@]}" download "$@") || die "could not download $* from Debian 13"
  for archive in "$folder"/.apt/*.deb; do dpkg -x "$archive" "$folder"; done
  rm -rf "$folder/.apt"
}
