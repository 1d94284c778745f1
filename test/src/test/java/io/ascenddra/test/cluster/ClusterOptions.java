package io.ascenddra.test.cluster;

import java.util.ArrayList;
import java.util.List;

/** What an {@link OnCluster} asks for in this run. Classes whose options are equal share a cluster. */
record ClusterOptions(String chips, String release, boolean gates, String values) {
    static ClusterOptions of(Class<?> test) {
        OnCluster asked = test.getAnnotation(OnCluster.class);
        String release = asked.kubernetes().isEmpty() ? System.getProperty("kubernetes") : asked.kubernetes();
        return new ClusterOptions(asked.chips(), release, asked.gates(), asked.values());
    }

    /** For {@code test/cluster}. */
    List<String> upArguments() {
        List<String> line = new ArrayList<>(List.of(
                "up", "--no-build", "--chips", chips, "--gates", gates ? "on" : "off", "--kubernetes", release));
        if (!values.isEmpty()) {
            line.addAll(List.of("--values", values));
        }
        return line;
    }
}
