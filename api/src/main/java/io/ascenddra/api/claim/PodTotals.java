package io.ascenddra.api.claim;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Adds up what a pod's containers ask for, as Kubernetes does. */
public final class PodTotals {
    private PodTotals() {}

    /** By name, the most that is needed at any one time. An init container runs only beside the sidecars before it. */
    public static Map<String, Long> peak(PodSpec pod, Function<Container, Map<String, Long>> amounts) {
        Map<String, Long> running = new TreeMap<>();
        Map<String, Long> peak = new TreeMap<>();
        for (Container init : pod.getInitContainers()) {
            boolean sidecar = "Always".equals(init.getRestartPolicy());
            amounts.apply(init).forEach((name, amount) -> {
                long during = sum(running.getOrDefault(name, 0L), amount);
                peak.merge(name, during, Math::max);
                if (sidecar) {
                    running.put(name, during);
                }
            });
        }
        pod.getContainers()
                .forEach(container -> amounts.apply(container)
                        .forEach((name, amount) -> running.merge(name, amount, PodTotals::sum)));
        running.forEach((name, amount) -> peak.merge(name, amount, Math::max));
        return peak;
    }

    private static long sum(long one, long other) {
        return other > Long.MAX_VALUE - one ? Long.MAX_VALUE : one + other;
    }
}
