# shellcheck shell=sh
# Works for a while within the limits, then asks for 1Gi more than it sees. Each run prints one line of JSON.
# The argument is the text of probe.py.
program=$1

# run BYTES SECONDS
run() {
  if command -v npu-burn >/dev/null; then
    npu-burn --alloc "$1" --seconds "$2" --kernel-us 20000
  else
    # CANN's images set their paths in an entrypoint, which this replaces.
    bash -c '. /usr/local/Ascend/ascend-toolkit/set_env.sh 2>/dev/null; exec python3 -c "$@"' probe "$program" "$1" "$2"
  fi
}

within=$(run 268435456 3)
echo "$within"
total=$(echo "$within" | sed -n 's/^{.*"totalBytes": *\([0-9]*\).*/\1/p')
[ -z "$total" ] || run $((total + 1073741824)) 0
exit 0
