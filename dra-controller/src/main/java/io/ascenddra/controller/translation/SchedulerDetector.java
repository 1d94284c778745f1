package io.ascenddra.controller.translation;

import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Detects whether a scheduler is running. Kubernetes keeps no list, but a scheduler holds a Lease with its name. */
public record SchedulerDetector(KubernetesClient client, List<String> declared) implements Predicate<String> {
    /** Far longer than a scheduler takes to restart. A Lease outlives its uninstalled holder. */
    private static final Duration ABANDONED = Duration.ofMinutes(10);

    @Override
    public boolean test(String name) {
        if (declared.contains(name)) {
            return true;
        }
        return name.equals("volcano") ? client.getApiGroup("scheduling.volcano.sh") != null : holdsALease(name);
    }

    private boolean holdsALease(String name) {
        return name.matches("[a-z0-9.-]+")
                && client
                        .leases()
                        .inAnyNamespace()
                        .withField("metadata.name", name)
                        .list(new ListOptionsBuilder().withResourceVersion("0").build())
                        .getItems()
                        .stream()
                        .flatMap(lease -> Stream.ofNullable(lease.getSpec().getRenewTime()))
                        .anyMatch(renewed ->
                                renewed.toInstant().isAfter(Instant.now().minus(ABANDONED)));
    }
}
