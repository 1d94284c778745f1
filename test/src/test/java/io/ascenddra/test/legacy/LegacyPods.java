package io.ascenddra.test.legacy;

import io.ascenddra.test.cluster.Command;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.Pods;
import java.util.stream.Stream;

/** Manifests for the other plugins. {@code ~} stands for {@code huawei.com/}. */
final class LegacyPods {
    private LegacyPods() {}

    /** An idle, confined pod. Each field is one line of its spec. */
    static String pod(String name, String limits, String metadata, String... fields) {
        String container = Pods.container("main", "", Pods.IDLE).replace("claims: []", "limits: {" + limits + "}");
        return Pods.pod(
                        name,
                        Stream.concat(Stream.of("containers: [" + container + "]"), Stream.of(fields))
                                .toArray(String[]::new))
                .replace("metadata: {name: " + name, "metadata: {name: " + name + ", " + metadata)
                .replace("~", "huawei.com/");
    }

    static String deployment(String name, String limits) {
        return """
                apiVersion: apps/v1
                kind: Deployment
                metadata: {name: %1$s, labels: {app: %1$s}}
                spec:
                  selector: {matchLabels: {app: %1$s}}
                  template:
                    metadata: {labels: {app: %1$s}}
                    spec: {containers: [%2$s]}
                """.formatted(
                        name,
                        Pods.container("main", "", Pods.IDLE)
                                .replace("claims: []", "limits: {" + limits.replace("~", "huawei.com/") + "}"));
    }

    static Command dryRun(Namespace test, String... manifests) {
        return test.tryKubectl(
                String.join("\n---\n", manifests), "create", "--dry-run=server", "--output=yaml", "--filename=-");
    }
}
