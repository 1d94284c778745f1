# Every key of the chart's values, for templates/_keys.tpl, because a template cannot read the schema.
# A list shows one item, and "*" stands for a name that the user chooses. KeysTest keeps this file in
# step with values.schema.json and with the programs' settings.
image: {registry, repository, tag, pullPolicy, pullSecrets: [{name}]}
settings:
  steering:
  hostRoot:
  kubeletDir:
  cdiDir:
  stateDir:
  extraMounts: [{hostPath, containerPath, writable}]
  shares: {processReserve, maxProcesses}
  health: {evict, recoverySeconds, hangSeconds, ignoredCodes}
  fixedChips: [{nodes, chips, templates, shares}]
  prices: [{deviceClass, policy, model, from, until, perChipHour, perGibHour}]
  models:
    "*":
      chipNames:
      aiCores:
      aiCpus:
      aiCpusWhenSplit:
      media: &media {vpc, venc, vdec, jpegd, jpege}
      memory: [{nominal, reported}]
      reservedMemory:
      linkGroupSize:
      setSizes:
      partitions:
      shares:
      traits:
      templates: [{name, aiCores, aiCpus, aiCpuLevel, memoryPercent, media: *media, onlyWithAiCores}]
  legacy:
    schedulers:
    names:
      "*": {models, template, rounding}
translation:
  enabled:
  namespaceSelector: &selector {matchLabels, matchExpressions: [{key, operator, values}]}
  podSelector: *selector
  runtimeClass:
kubeletPlugin:
  nodeSelector:
  tolerations: &tolerations [{key, operator, value, effect, tolerationSeconds}]
  priorityClassName:
  resources: &resources {requests, limits}
controller: {replicas, nodeSelector, tolerations: *tolerations, priorityClassName, resources: *resources}
simulator: {enabled, chips, driverVersion, image}
monitoring: {prometheusOperator, labels, interval, alerts, compatibleNames, dashboard}
