apiVersion: v2
name: ascend-dra
description: A DRA driver for Huawei Ascend NPUs, with whole cards, hard vNPUs and soft shares
type: application
version: 0.1.0
appVersion: dev
# The kubelets of 1.34.0 and 1.34.1 deadlock on an idle DRA plugin.
kubeVersion: ">=1.34.2-0"
