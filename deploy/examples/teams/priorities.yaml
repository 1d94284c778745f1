# A pod names one of these as its priorityClassName.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: urgent}
description: Takes the NPUs of lower pods, where settings.preemption.enabled is true.
value: 1000
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: patient}
description: Gets the next NPUs that come free, and evicts nobody.
value: 1000000
preemptionPolicy: Never
