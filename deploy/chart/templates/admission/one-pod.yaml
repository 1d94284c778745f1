# The kubelet prepares a claim once, for its first pod, so the plugin is not called for a second. Refusing the
# scheduler's reservation keeps that pod Pending with the reason in its Event, instead of failing in the HDK.
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" "ascend-dra-one-pod") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [resource.k8s.io], apiVersions: [v1], resources: [resourceclaims/status], operations: [UPDATE]}
  matchConditions:
    - name: another-pod-joins
      expression: >-
        size(object.?status.?reservedFor.orValue([])) > 1
        && size(object.status.reservedFor) > size(oldObject.?status.?reservedFor.orValue([]))
  variables:
    - name: held
      expression: >-
        object.status.?allocation.?devices.?results.orValue([])
        .filter(result, result.driver == "npu.ascend-dra.io" && !result.?adminAccess.orValue(false))
    - name: cardConfigs
      expression: >-
        object.status.?allocation.?devices.?config.orValue([]).filter(config,
          {{ include "ascend-dra.isOurConfig" . }} && dyn(config.opaque).parameters.?kind.orValue("") == "CardConfig")
    - name: vnpus
      expression: variables.held.filter(result, result.device.startsWith("vnpu-"))
    - name: cards
      expression: variables.held.filter(result, result.device.startsWith("card-"))
    # For each card, the values of its CardConfigs in order. The last one applies.
    - name: sharing
      expression: >-
        variables.cards.map(card, [false] + variables.cardConfigs
          .filter(config, {{ include "ascend-dra.configCovers" "card.request" }})
          .map(config, config.opaque.parameters.?shared.orValue(false) == true))
    - name: unsharedCards
      expression: variables.cards.transformList(i, card, !variables.sharing[i][size(variables.sharing[i]) - 1], card)
  validations:
    - expression: size(variables.vnpus) == 0
      messageExpression: >-
        "request " + variables.vnpus[0].request + ": a vNPU serves one container, and another pod holds this one; "
        + "give each pod its own claim through a ResourceClaimTemplate, or use ascend-share"
    - expression: size(variables.unsharedCards) == 0
      messageExpression: >-
        "request " + variables.unsharedCards[0].request + ": a card serves one container, and another pod holds this one; "
        + "give each pod its own claim, or create the claim with the parameters {kind: CardConfig, shared: true}"
