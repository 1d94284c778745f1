package io.ascenddra.test.bench;

import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Counts the API requests of a plugin that has nothing to do, through a FlowSchema of its own. */
@OnCluster
class IdlePluginBench {
    private static final Duration REST = Duration.ofSeconds(130);

    @Test
    void requestsAtRest(Cluster cluster, Namespace test) throws InterruptedException {
        test.apply("""
                apiVersion: flowcontrol.apiserver.k8s.io/v1
                kind: FlowSchema
                metadata: {name: plugin}
                spec:
                  matchingPrecedence: 50
                  priorityLevelConfiguration: {name: workload-low}
                  rules:
                    - subjects: [{kind: ServiceAccount, serviceAccount: {namespace: ascend-dra, name: ascend-dra-kubelet-plugin}}]
                      resourceRules: [{verbs: [get, list, create, update, patch, delete], apiGroups: ["*"], resources: ["*"], namespaces: ["*"], clusterScope: true}]
                      nonResourceRules: [{verbs: ["*"], nonResourceURLs: ["*"]}]
                """);
        cluster.kubectl("delete", "pods", Disruptions.PLUGIN, "--namespace=ascend-dra");
        Cluster.eventually().until(() -> requests(cluster) > 0);
        Thread.sleep(REST.toMillis() / 4);
        long atStart = requests(cluster);
        Thread.sleep(REST.toMillis());

        System.out.println("requests of a start (baseline): " + atStart);
        Samples.judge(
                "requests but watches in " + REST.toSeconds() + " s at rest",
                (double) (requests(cluster) - atStart),
                0);
        cluster.kubectl("delete", "flowschema/plugin");
    }

    private static long requests(Cluster cluster) {
        return cluster.apiServerMetric("apiserver_flowcontrol_dispatched_requests_total\\{flow_schema=\"plugin\".*");
    }
}
