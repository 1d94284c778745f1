# Lets the controller score nodes for kube-scheduler. Pass it as --config, or add `extenders` to your existing file.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection:
  kubeconfig: /etc/kubernetes/scheduler.conf
extenders:
  # A scheduler on the host's network has no cluster DNS. Put the Service's address here instead:
  #   kubectl get service ascend-dra-scoring --namespace ascend-dra --output jsonpath={.spec.clusterIP}
  # TOKEN is the chart's value scoring.token.
  - urlPrefix: http://ascend-dra-scoring.ascend-dra.svc/TOKEN
    prioritizeVerb: prioritize
    # One place in the ranking is then worth 250 points, more than the scheduler gives for an emptier node.
    weight: 25
    nodeCacheCapable: true
    ignorable: true
    httpTimeout: 1s
