# shellcheck shell=sh
# probe.sh ROLE PROGRAM FOLDER: one container of the smoke test. Each step prints its name and one line of JSON.
# PROGRAM is the text of probe.py. FOLDER is empty at first, and the pod's containers share it.
role=$1 program=$2 folder=$3

# Replaces the shell that calls it, so that $! is the process that has the chip.
start() {
  if command -v npu-burn >/dev/null; then
    exec npu-burn --kernel-us 20000 "$@"
  fi
  # CANN's images set their paths in an entrypoint, which this replaces. Its script must not see our arguments.
  exec bash -c 'paths() { . /usr/local/Ascend/ascend-toolkit/set_env.sh; }; paths 2>/dev/null; exec python3 -c "$@"' \
    probe "$program" "$@"
}

# report STEP FILE: a step without a result ends the probe, with the last line that it printed.
report() {
  result=$(sed -n '/^{"devices"/p' "$2")
  if [ -z "$result" ]; then
    sed -n '/./h; $ { x; p; }' "$2"
    exit 0
  fi
  echo "$1 $result"
}

# step NAME OPTION...
step() {
  name=$1
  shift
  (start "$@") >"$folder/$name" 2>&1
  report "$name" "$folder/$name"
}

# Returns once a second process has failed, or has started to work. That one works until this shell ends.
start_neighbour() {
  : >"$folder/neighbour"
  start --seconds 0.1 --forever "$@" >>"$folder/neighbour" 2>&1 &
  neighbour=$!
  trap 'kill "$neighbour" 2>/dev/null; wait; : >"$folder/ready"' EXIT
  while kill -0 "$neighbour" 2>/dev/null && [ -z "$(sed -n '/^{"devices"/p' "$folder/neighbour")" ]; do
    sleep 0.1
  done
}

await() {
  until [ -e "$folder/$1" ] || [ -e "$folder/done" ]; do
    sleep 0.1
  done
}

limits() {
  step fill --fill --seconds 0
  step within --alloc 268435456 --seconds 2
  total=$(echo "$result" | sed 's/.*"totalBytes": *\([0-9]*\).*/\1/')
  step beyond --alloc $((total + 1073741824)) --seconds 0
}

case $role in
limits) limits ;;
reader) step fill --fill --seconds 0 ;;
card)
  limits
  # Two processes on few cores each, without the shim.
  step alone --cores 2 --seconds 1
  start_neighbour --cores 2
  report neighbour "$folder/neighbour"
  step beside --cores 2 --seconds 1
  ;;
tenant)
  trap ': >"$folder/done"' EXIT
  limits
  : >"$folder/go"
  await ready
  report neighbour "$folder/neighbour"
  step beside --seconds 2
  ;;
neighbour)
  await go
  [ ! -e "$folder/done" ] || exit 0
  start_neighbour
  : >"$folder/ready"
  await "done"
  ;;
esac
exit 0
