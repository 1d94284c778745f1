package io.ascenddra.test.cluster;

import java.io.IOException;
import java.nio.file.Files;

/** A second kube-scheduler, run with the configuration that is shipped, for the pods that name it. */
public final class ScoringScheduler implements AutoCloseable {
    public static final String NAME = "scoring";

    private final NodeProcess process;

    /** The host and the path of the extender. There is no cluster DNS and no kube-proxy, so it is the address behind the Service. */
    public static String endpoint(Cluster cluster) {
        String address = cluster.kubectl(
                "get",
                "endpointslices",
                "--namespace=ascend-dra",
                "--selector=kubernetes.io/service-name=ascend-dra-scoring",
                "--output=jsonpath={.items[0].endpoints[?(@.conditions.ready==true)].addresses[0]}:{.items[0].ports[0].port}");
        String token = cluster.kubectl(
                "get",
                "secret/ascend-dra-scoring",
                "--namespace=ascend-dra",
                "--output=go-template={{base64decode .data.token}}");
        return address + "/" + token;
    }

    public ScoringScheduler(Cluster cluster) throws IOException {
        String configuration = Files.readString(Cluster.CHECKOUT.resolve("deploy/schedulers/kube-scheduler.yaml"))
                        .replace("ascend-dra-scoring.ascend-dra.svc/TOKEN", endpoint(cluster))
                        .replace("/etc/kubernetes/scheduler.conf", "/run/cluster/kubeconfig")
                + "leaderElection: {leaderElect: false}\nprofiles: [{schedulerName: " + NAME + "}]\n";
        cluster.exec(configuration, "tee", "/run/cluster/scoring.yaml").succeeded();
        process = new NodeProcess(
                cluster,
                "scoring-scheduler",
                "exec kube-scheduler --config /run/cluster/scoring.yaml --secure-port 0"
                        + " --feature-gates DRAPartitionableDevices=true,DRAConsumableCapacity=true");
    }

    public Placements in(Namespace test) {
        return new Placements(test.cluster().client(), test.name(), NAME);
    }

    @Override
    public void close() {
        process.close();
    }
}
