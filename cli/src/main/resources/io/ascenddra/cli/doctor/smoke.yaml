# SmokePod fills in the names, the request, the node, the image and the probe.
apiVersion: v1
kind: List
items:
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaimTemplate
    metadata:
      labels: {app.kubernetes.io/name: npu-smoke}
    spec:
      spec:
        devices:
          requests: [{name: npu}]
  - apiVersion: v1
    kind: Pod
    metadata:
      labels: {app.kubernetes.io/name: npu-smoke}
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      automountServiceAccountToken: false
      # A node under test is often tainted or cordoned.
      tolerations: [{operator: Exists}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchFields: [{key: metadata.name, operator: In}]
      resourceClaims: [{name: npu}]
      containers:
        - name: probe
          command: [sh, -c]
          resources:
            claims: [{name: npu}]
          volumeMounts: [{name: steps, mountPath: /smoke}]
      volumes: [{name: steps, emptyDir: {}}]
