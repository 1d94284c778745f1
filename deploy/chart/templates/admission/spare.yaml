# Refuses what spare capacity cannot honour. The controller checks administrators' classes, and a pod's claims together.
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" "ascend-dra-spare") }}
spec:
  {{- include "ascend-dra.claimPolicy" . | nindent 2 }}
  {{- if (.Values.settings.spare).enabled }}
    # What the last ShareConfig that covers the request has that only a share can have, or "".
    - name: onlyForShares
      expression: >-
        variables.spares.transformMapEntry(i, name, {name: [""] + variables.configs
          .filter(config, config.opaque.parameters.?kind.orValue("") == "ShareConfig" && {{ include "ascend-dra.configCovers" "name" }})
          .map(config, config.opaque.parameters)
          .map(p, has(p.policy) && type(p.policy) == string && p.policy.lowerAscii() in ["fixed-share", "elastic"]
              ? "policy " + string(p.policy).lowerAscii()
            : has(p.latencySensitive) && p.latencySensitive == true ? "latencySensitive"
            : has(p.lend) && p.lend == false ? "lend: false"
            : "")})
        .transformMap(name, found, found[size(found) - 1] != "" ? found[size(found) - 1]
          : quantity(variables.amounts[name].?cores.orValue("0")).isGreaterThan(quantity("0")) ? "capacity.requests.cores"
          : variables.requests[name].?adminAccess.orValue(false) ? "adminAccess"
          : variables.requests[name].?allocationMode.orValue("") == "All" ? "allocationMode All"
          : "")
    - name: guarantees
      expression: >-
        variables.onlyForShares.transformList(name, wanted, wanted != "",
          "request " + name + ": spare capacity runs only while a chip's owners are idle, so it cannot honour " + wanted
          + "; remove that, or request class ascend-share")
    - name: besideOtherKinds
      expression: >-
        size(variables.spares) > 0 && variables.amounts.exists(name, !(name in variables.spares))
          && variables.amounts.exists(name, name.split("/")[0] != variables.spares[0].split("/")[0])
        ? ["request " + variables.spares[0] + ": a pod with spare capacity can be ended at any time, so it can have no other "
          + "kind of NPU; give each kind to a pod of its own"] : []
    - name: complaints
      expression: variables.guarantees + variables.besideOtherKinds
  {{- else }}
    - name: complaints
      expression: >-
        variables.spares.map(name, "request " + name + ": lending is off, so there is no spare capacity; "
          + "request class ascend-share, or have settings.spare.enabled set")
  {{- end }}
