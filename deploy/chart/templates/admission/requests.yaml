# Refuses requests that no device could ever satisfy, which would otherwise leave a pod Pending without a reason.
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" "ascend-dra-requests") }}
spec:
  {{- include "ascend-dra.claimPolicy" . | nindent 2 }}
    - name: capacityNames
      expression: >-
        variables.amounts.transformMap(name, amounts, variables.requests[name].deviceClassName == "ascend-share"
          ? ["cores", "memory", "tenants", "seats", "processes"]
          : variables.requests[name].deviceClassName == "ascend-spare" ? ["cores", "memory", "tenants", "processes"]
          : ["cores", "memory", "aiCores", "aiCpus", "videoDecoders", "videoEncoders"]
            + (variables.requests[name].deviceClassName == "ascend-vnpu" ? ["seats"] : []))
    - name: unknownCapacity
      expression: >-
        variables.amounts.transformMap(name, amounts, amounts.filter(key, !(key in variables.capacityNames[name])))
        .transformList(name, unknown, size(unknown) > 0,
          "request " + name + ": " + variables.requests[name].deviceClassName + " has no capacity named " + unknown[0]
          + "; use one of " + variables.capacityNames[name].join(", "))
    # The API server has already rewritten a quantity in its shortest form, so 100.0 arrives as "100".
    - name: impossibleCores
      expression: >-
        variables.amounts.transformList(name, amounts, has(amounts.cores) && !amounts.cores.matches("^(100|[1-9]?[0-9])$"),
          "request " + name + ": cores is " + amounts.cores
          + ", but it is a percentage of one chip; give a whole number from 0 to 100")
    - name: memoryWithoutUnit
      expression: >-
        variables.amounts.transformList(name, amounts, has(amounts.memory) && quantity(amounts.memory).isLessThan(quantity("1Mi")),
          "request " + name + ": memory is " + amounts.memory + " bytes, which is under 1Mi; give it a unit, as in 8Gi")
    - name: impossibleProcesses
      expression: >-
        variables.amounts.transformList(name, amounts, has(amounts.processes) && !amounts.processes.matches("^(40|[1-3][0-9]|[1-9])$"),
          "request " + name + ": processes is " + amounts.processes + ", but a chip guarantees 40; give a whole number from 1 to 40")
    - name: severalTenants
      expression: >-
        variables.amounts.transformList(name, amounts, has(amounts.tenants) && amounts.tenants != "1",
          "request " + name + ": tenants is " + amounts.tenants + ", but a share is always one tenant; leave tenants out")
    - name: severalSeats
      expression: >-
        variables.amounts.transformList(name, amounts, has(amounts.seats) && amounts.seats != "1",
          "request " + name + ": seats is " + amounts.seats + ", but a request takes one seat or none; write 1, or leave seats out")
    - name: allOfOverlappingDevices
      expression: >-
        variables.requests.transformList(name, request, request.deviceClassName in ["ascend-vnpu", "ascend-share"]
            && request.?allocationMode.orValue("") == "All" && !request.?adminAccess.orValue(false),
          "request " + name + ": allocationMode All cannot work for " + request.deviceClassName + ", because "
          + (request.deviceClassName == "ascend-vnpu"
            ? "a container can use only one vNPU; leave allocationMode out"
            : "a chip offers shares only on demand; give a count instead"))
    - name: bestEffortWithCores
      expression: >-
        variables.sharesWithCores.filter(name, variables.policies[name] == "best-effort").map(name,
          "request " + name + ": policy best-effort guarantees no share of the cores; "
          + "remove capacity.requests.cores, or use elastic")
    - name: complaints
      expression: >-
        variables.unknownCapacity + variables.impossibleCores + variables.memoryWithoutUnit + variables.impossibleProcesses
        + variables.severalTenants + variables.severalSeats + variables.allOfOverlappingDevices + variables.bestEffortWithCores
