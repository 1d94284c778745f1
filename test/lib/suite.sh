# shellcheck shell=bash
# shellcheck disable=SC2034 # NAME and VOLCANO are for the scripts that source this
# What test/run and test/bench share: the tools, the images, and a run of Maven against them.

source "$REPO/test/lib/tools.sh"
source "$REPO/deploy/lib/images.sh"

KUBERNETES=$DEFAULT_RELEASE

# read_arguments ARGUMENT...: sets KUBERNETES from --kubernetes, VOLCANO from --volcano, and NAME to the one other argument, if there is one.
read_arguments() {
  NAME=
  VOLCANO=false
  while (($#)); do
    case $1 in
      --kubernetes) require_release "${2:-}" && KUBERNETES=$2 && shift ;;
      --volcano) VOLCANO=true ;;
      -h | --help) usage && exit ;;
      -*) usage >&2 && exit 2 ;;
      *) [[ -z $NAME ]] || { usage >&2 && exit 2; } && NAME=$1 ;;
    esac
    shift
  done
}

# run_integration MAVEN_OPTION...: runs classes of the test module against the images as last built.
run_integration() {
  local kubernetes prometheus
  kubernetes=$(tool kubernetes)
  prometheus=$(tool prometheus)
  kubernetes_programs "$KUBERNETES" >/dev/null
  trap stop_container_engine EXIT
  start_container_engine
  # The modules that it depends on have to be in the same run, but their own checks need not run again.
  PATH=$kubernetes/bin:$prometheus/usr/bin:$PATH maven verify "-Dkubernetes=$KUBERNETES" \
    -DskipTests -Dspotless.check.skip -Dcheckstyle.skip "$@"
}
