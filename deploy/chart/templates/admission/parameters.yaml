# Refuses opaque parameters that the plugin would refuse later, when the pod has already been given a node.
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" "ascend-dra-parameters") }}
spec:
  {{- include "ascend-dra.claimPolicy" . | nindent 2 }}
    - name: fieldsOfKind
      expression: '{"ShareConfig": ["policy", "latencySensitive", "lend"], "CardConfig": ["shared"]}'
    - name: classesOfKind
      expression: '{"ShareConfig": ["ascend-share", "ascend-spare"], "CardConfig": ["ascend-npu"]}'
    - name: parameters
      expression: variables.configs.map(config, config.opaque.parameters)
    - name: classesCovered
      expression: >-
        variables.configs.map(config, variables.requests.transformList(name, request,
          {{ include "ascend-dra.configCovers" "name" }}, request.deviceClassName))
    # One message for each config, "" if it is valid. An administrator's class may select any type, so it passes the last
    # test.
    - name: faults
      expression: >-
        variables.parameters.transformList(i, p,
          p.?apiVersion.orValue("") != "npu.ascend-dra.io/v1alpha1"
            ? "apiVersion is missing or unknown; use npu.ascend-dra.io/v1alpha1"
          : !(p.?kind.orValue("") in ["ShareConfig", "CardConfig"])
            ? "kind is missing or unknown; use ShareConfig or CardConfig"
          : p.exists(field, !(field in ["apiVersion", "kind"] + variables.fieldsOfKind[p.kind]))
            ? p.kind + " has no field " + p.filter(field, !(field in ["apiVersion", "kind"] + variables.fieldsOfKind[p.kind]))[0]
              + "; it has only " + variables.fieldsOfKind[p.kind].join(", ")
          : has(p.policy) && !(type(p.policy) == string && p.policy.lowerAscii() in ["fixed-share", "elastic", "best-effort"])
            ? "the policy is unknown; use fixed-share, elastic or best-effort"
          : has(p.shared) && type(p.shared) != bool
            ? "shared is not a boolean; write true or false, without quotes"
          : has(p.latencySensitive) && type(p.latencySensitive) != bool
            ? "latencySensitive is not a boolean; write true or false, without quotes"
          : has(p.lend) && type(p.lend) != bool
            ? "lend is not a boolean; write true or false, without quotes"
          : variables.classesCovered[i].all(class, class in variables.classes && !(class in variables.classesOfKind[p.kind]))
            ? p.kind + " applies only to requests for " + variables.classesOfKind[p.kind].join(" or ")
              + ", and covers none; remove it, or change the request's class"
          : "")
    - name: complaints
      expression: >-
        variables.configs.transformList(i, config, variables.faults[i] != "",
          "config for " + (size(config.?requests.orValue([])) == 0 ? "every request" : "request " + config.requests.join(", "))
          + ": " + variables.faults[i])
