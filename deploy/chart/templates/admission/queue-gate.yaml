# Whoever could remove the gate could exceed a Queue. Those who may change Queues can, as while the controller is down.
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" "ascend-dra-queue-gate") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [UPDATE]}
  matchConditions:
    - name: removes-the-gate
      expression: >-
        oldObject.spec.?schedulingGates.orValue([]).exists(gate, gate.name == "npu.ascend-dra.io/queue")
        && !object.spec.?schedulingGates.orValue([]).exists(gate, gate.name == "npu.ascend-dra.io/queue")
  validations:
    - expression: >-
        request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:ascend-dra-controller"
        || authorizer.group("scheduling.volcano.sh").resource("queues").check("update").allowed()
      reason: Forbidden
      message: the controller removes the scheduling gate npu.ascend-dra.io/queue once the pod fits its Queue; kubectl npu why gives the limit
