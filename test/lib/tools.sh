# shellcheck shell=bash
# The programs that the tests download, beside those that build a release.

# shellcheck source=deploy/lib/tools.sh
source "$REPO/deploy/lib/tools.sh"
# shellcheck source=test/lib/kubernetes.sh
source "$REPO/test/lib/kubernetes.sh"

TOOLS+=(
  [kubernetes]="conda_install kubernetes-server=1.34.3 kubernetes-node=1.34.3 kubernetes-client=1.34.3
    $HELM runc=1.4.1 cni-plugins=1.3.0"
  # Debian 12's containerd 1.6 has no CDI. Debian 13's 1.7 has, and runs on Debian 12's libc.
  [runtime]="unpack_trixie containerd etcd-server busybox-static"
  [go]="conda_install go-nocgo=1.26.3"
  [prometheus]="unpack_trixie prometheus promtool"
  [shellcheck]="conda_install shellcheck=0.11.0"
)
