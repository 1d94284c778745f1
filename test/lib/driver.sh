# shellcheck shell=bash
# The driver on the local cluster: release ascend-dra in namespace ascend-dra.

# The local values come first, on standard input, so that the caller's override them.
RELEASE=(ascend-dra "$REPO/deploy/chart" --namespace ascend-dra --values -)
LOCAL_VALUES=$REPO/test/lib/local-values.yaml

# check_chart_values HELM_OPTION...: reports invalid values before the build, and before the old cluster is deleted.
check_chart_values() {
  local kubernetes
  kubernetes=$(tool kubernetes)
  "$kubernetes/bin/helm" template "${RELEASE[@]}" "$@" <"$LOCAL_VALUES" >/dev/null
}

# install_driver HELM_OPTION...
install_driver() {
  step "Installing the chart"
  quietly on_node helm install "${RELEASE[@]}" --create-namespace "$@" <"$LOCAL_VALUES"
  await_driver
}

restart_driver() {
  step "Restarting the driver"
  quietly on_node kubectl --namespace ascend-dra delete pods --selector app.kubernetes.io/name=ascend-dra
  await_driver
}

await_driver() {
  if await 180 driver_has_settled && ! driver_has_crashed; then return; fi
  on_node kubectl --namespace ascend-dra get pods >&2
  on_node kubectl --namespace ascend-dra logs --selector app.kubernetes.io/name=ascend-dra \
    --all-containers --prefix --ignore-errors --tail 30 >&2
  die "the driver did not come to offer devices; the cluster is still up, and its logs are in $DIR/log"
}

driver_has_settled() { driver_has_crashed || driver_is_serving; }

# This happens after a mistake in --chips or in the settings, so waiting does not help.
driver_has_crashed() {
  on_node kubectl --namespace ascend-dra get pods --output 'jsonpath={..restartCount}' | grep '[1-9]' >/dev/null
}

driver_is_serving() {
  local component
  for component in kubelet-plugin dra-controller; do
    on_node kubectl --namespace ascend-dra wait pods --for condition=Ready --timeout 5s \
      --selector "app.kubernetes.io/component=$component" || return
  done
  # Without the simulator this machine may have no chip.
  [[ -d $DIR/node/var/lib/ascend-dra-simulator ]] || return 0
  on_node kubectl get resourceslices --field-selector spec.driver=npu.ascend-dra.io \
    --output 'jsonpath={.items[*].spec.devices[*].attributes.type.string}' | grep -E 'card|partition|share'
}
