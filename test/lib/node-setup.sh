# shellcheck shell=bash
# Fills the state folder with what a node needs, and starts the node.

# start_node KUBERNETES_PROGRAMS FEATURE_GATES
start_node() {
  install_packages iproute2 openssl
  local kubernetes runtime
  kubernetes=$(tool kubernetes)
  runtime=$(tool runtime)
  step "Starting Kubernetes in $DIR"
  mkdir -p "$DIR"
  chmod 700 "$DIR"
  touch "$DIR/.ascend-dra-cluster"
  mkdir "$DIR"/{bin,cni,log,programs}
  ln -s "$1"/kube{-apiserver,-controller-manager,-scheduler,let} "$kubernetes"/bin/{kubectl,helm,runc} \
    "$runtime"/usr/bin/{containerd*,ctr,etcd} "$DIR/bin/"
  ln -s "$kubernetes/lib/cni" "$DIR/cni/bin"
  write_credentials
  write_runtime_config
  write_kubelet_config
  write_sandbox_image "$runtime/usr/bin/busybox"
  create_cgroups "ascend-dra-$(fingerprint "$DIR")" >"$DIR/cgroups"

  setsid --fork unshare --net --mount --pid --uts --ipc --fork \
    bash "$REPO/test/lib/node-init" "$DIR" "$2" >"$DIR/log/node-init.log" 2>&1 </dev/null
  await 60 test -e "$DIR/log/containerd.log" || die "the node did not start: $(<"$DIR/log/node-init.log")"
  await_on_node "containerd did not start" ctr version
  import_images "$DIR/sandbox.tar"
}

await_kubernetes() {
  await_on_node "the node did not become ready" kubectl wait --for=condition=Ready "node/$NODE" --timeout=5s
  await_on_node "the controller manager did not start" kubectl get serviceaccount default
}

# await_on_node COMPLAINT COMMAND...
await_on_node() {
  await 180 on_node "${@:2}" || die "$1; see the logs in $DIR/log"
}

import_images() { quietly on_node ctr --namespace k8s.io images import - <"$1"; }

# One self-signed certificate serves as the authority, the server's, and the key for service accounts.
write_credentials() {
  quietly openssl req -x509 -newkey rsa:2048 -nodes -days 365 -subj /CN=ascend-dra-local \
    -keyout "$DIR/tls.key" -out "$DIR/tls.crt" \
    -addext "subjectAltName=IP:$API_IP,IP:$NODE_IP,IP:127.0.0.1" -addext extendedKeyUsage=serverAuth,clientAuth
  add_user admin system:masters kubeconfig
  add_user "system:node:$NODE" system:nodes kubelet.kubeconfig
}

# add_user NAME GROUP KUBECONFIG
add_user() {
  local token
  token=$(openssl rand -hex 16)
  echo "$token,$1,$1,$2" >>"$DIR/tokens.csv"
  install -m 600 /dev/stdin "$DIR/$3" <<END
apiVersion: v1
kind: Config
clusters: [{name: local, cluster: {server: "https://$API_IP:443", certificate-authority: tls.crt}}]
users: [{name: local, user: {token: "$token"}}]
contexts: [{name: local, context: {cluster: local, user: local}}]
current-context: local
END
}

# These files are read on the node, where the state folder is /run/cluster whatever its name outside.
write_runtime_config() {
  cat >"$DIR/cni/10-pods.conflist" <<END
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "pods0", "isGateway": true,
 "ipam": {"type": "host-local", "subnet": "${NODE_IP%.*}.0/16", "routes": [{"dst": "$API_IP/32"}]}}]}
END
  cat >"$DIR/containerd.toml" <<END
version = 2
# It would create /opt/containerd on the machine.
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "ascend-dra/sandbox:dev"
  enable_cdi = true
  restrict_oom_score_adj = true
  disable_apparmor = true
  disable_hugetlb_controller = true
  [plugins."io.containerd.grpc.v1.cri".cni]
    bin_dir = "/run/cluster/cni/bin"
    conf_dir = "/run/cluster/cni"
END
}

write_kubelet_config() {
  cat >"$DIR/kubelet.yaml" <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {x509: {clientCAFile: /run/cluster/tls.crt}}
authorization: {mode: AlwaysAllow}
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
evictionHard: {memory.available: 100Mi}
failCgroupV1: false
failSwapOn: false
imageGCHighThresholdPercent: 100
makeIPTablesUtilChains: false
maxPods: 250
# A failed prepare and a crashed container are otherwise tried again only after a minute or more.
syncFrequency: 5s
crashLoopBackOff: {maxContainerRestartPeriod: 2s}
oomScoreAdj: 0
resolvConf: ""
volumePluginDir: /var/lib/kubelet/volume-plugins
kubeAPIQPS: 500
kubeAPIBurst: 1000
eventRecordQPS: 0
END
}

# The image that holds a pod's namespaces open, in place of the pause image that a registry would serve.
write_sandbox_image() {
  local image=$DIR/sandbox
  mkdir "$image"
  tar -C "${1%/*}" -cf "$image/layer.tar" busybox
  cat >"$image/config.json" <<END
{"architecture": "$(dpkg --print-architecture)", "os": "linux",
 "config": {"Cmd": ["/busybox", "sleep", "infinity"]},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(sha256sum <"$image/layer.tar" | cut -d' ' -f1)"]}}
END
  echo '[{"Config": "config.json", "RepoTags": ["ascend-dra/sandbox:dev"], "Layers": ["layer.tar"]}]' >"$image/manifest.json"
  tar -C "$image" -cf "$DIR/sandbox.tar" manifest.json config.json layer.tar
}
