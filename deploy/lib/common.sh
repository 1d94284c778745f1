# shellcheck shell=bash
# shellcheck disable=SC2034 # the folders are for the scripts that source this
# Where things are, and how the scripts report. Every other file here and in test/lib expects this one first.

REPO=$(realpath -- "${BASH_SOURCE[0]%/*}/../..")
CACHE=$(realpath -m -- "${XDG_CACHE_HOME:-$HOME/.cache}/ascend-dra")
export PATH=$PATH:/usr/sbin:/sbin

# Exported, so that a script that another one calls continues its clock.
export ASCEND_DRA_STARTED=${ASCEND_DRA_STARTED:-$EPOCHSECONDS}

step() {
  local elapsed=$((EPOCHSECONDS - ASCEND_DRA_STARTED))
  printf '==> [%d:%02d] %s\n' $((elapsed / 60)) $((elapsed % 60)) "$*" >&2
}

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

require_root() {
  ((EUID == 0)) || die "needs root, to install packages and to give the local cluster its namespaces; run it with sudo"
}

# Prints the comment at the top of the running script.
usage() { sed -n '2,/^[^#]/s/^# \?//p' "$0"; }

# await SECONDS COMMAND...: repeats the command quietly until it succeeds. Fails when the time is up.
await() {
  local deadline=$((SECONDS + $1))
  shift
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || return 1
    sleep 0.2
  done
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) && return
  printf '%s\n' "$output" >&2
  return 1
}

# Prints a short digest of the given text.
fingerprint() { printf '%s\n' "$@" | sha256sum | cut -c1-12; }
