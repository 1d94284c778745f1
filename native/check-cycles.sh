#!/usr/bin/env bash
# check-cycles.sh OBJECT_FOLDER SOURCE..., run from native/: fails if modules depend on each other
# in a cycle. A module is a .c file with its header. It depends on each module whose header it
# includes, and on each module that defines a symbol that its object file uses.
set -euo pipefail

objects=$1
shift

include_edges() {
  local source header
  for source in "$@"; do
    sed -n 's/^#include "\(.*\)\.h"/\1/p' "$source" | while read -r header; do
      [[ -e ${source%/*}/$header.h ]] && header=${source%/*}/$header
      echo "${source%.[ch]} $header"
    done
  done
}

symbol_edges() {
  local source
  for source in "$@"; do
    [[ $source == *.c ]] || continue
    nm --extern-only --portability "$objects/${source%.c}.o" | sed "s|^|${source%.c} |" || return
  done | awk '
    $3 == "U" { users[$2] = users[$2] " " $1; next }
    { definers[$2] = definers[$2] " " $1 }
    END {
      for (symbol in users)
        for (i = split(users[symbol], user); i > 0; i--)
          for (j = split(definers[symbol], definer); j > 0; j--)
            print user[i], definer[j]
    }'
}

edges=$(include_edges "$@" && symbol_edges "$@")
if ! sort -u <<<"$edges" | tsort >/dev/null; then
  echo "The modules above depend on each other. Move what they share into a module of its own." >&2
  exit 1
fi
