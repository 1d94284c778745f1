# Limits a namespace to four chips' worth of compute and 112Gi, of which two chips may be whole cards.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: npus
spec:
  hard:
    npu.ascend-dra.io/cards: 2
    npu.ascend-dra.io/cores: 400
    npu.ascend-dra.io/memory: 112Gi
