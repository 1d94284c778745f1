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

# Asking apt covers both formats of its sources.
debian_mirror() {
  # shellcheck disable=SC2016 # $(REPO_URI) is apt's own placeholder
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Component: main' | sed -n 1p
}

# unpack_trixie FOLDER NAME...: unpacks exactly these packages, and leaves the machine's apt state alone.
# They are for this machine, unless DEBIAN_ARCH names another architecture.
unpack_trixie() {
  local folder=$1 apt=$1/.apt mirror archive
  shift
  [[ -n $(debian_mirror) ]] || apt_get update
  mirror=$(debian_mirror)
  [[ -n $mirror ]] || die "apt knows no Debian mirror to get $* from; add one to its sources"
  mkdir -p "$apt"/{lists/partial,cache,parts}
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$apt/sources.list"
  local options=(-o "Dir::Etc::SourceList=$apt/sources.list" -o "Dir::Etc::SourceParts=$apt/parts"
    -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt/cache" -o Dir::State::status=/dev/null
    -o Acquire::Languages=none -o APT::Sandbox::User=root)
  [[ -z ${DEBIAN_ARCH:-} ]] || options+=(-o "APT::Architecture=$DEBIAN_ARCH" -o "APT::Architectures::=$DEBIAN_ARCH")
  (cd "$apt" && apt_get "${options[@]}" update && apt_get "${options[@]}" download "$@") ||
    die "could not download $* from Debian 13 at $mirror"
  for archive in "$apt"/*.deb; do dpkg -x "$archive" "$folder"; done
  rm -rf "$apt"
}
