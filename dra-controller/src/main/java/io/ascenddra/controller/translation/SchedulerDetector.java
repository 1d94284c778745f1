package io.ascenddra.controller.translation;

import io.ascenddra.api.claim.Claims;
import io.ascenddra.translation.pod.PodSpecCleanup;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Detects whether Volcano or HAMi's scheduler is installed. */
public record SchedulerDetector(KubernetesClient client, List<String> declared) implements Predicate<String> {
    /** Far longer than a scheduler takes to restart. A Lease outlives its uninstalled holder. */
    private static final Duration ABANDONED = Duration.ofMinutes(10);

    @Override
    public boolean test(String name) {
        if (declared.contains(name)) {
            return true;
        }
        return name.equals(PodSpecCleanup.VOLCANO)
                ? client.getApiGroup("scheduling.volcano.sh") != null
                : holdsALease(name) || hasAPod(name);
    }

    /** HAMi's chart can turn leader election off. It labels the scheduler's pods with the scheduler's name. */
    private boolean hasAPod(String name) {
        return client
                .pods()
                .inAnyNamespace()
                .withLabel("app.kubernetes.io/component", name)
                .list(new ListOptionsBuilder().withResourceVersion("0").build())
                .getItems()
                .stream()
                .anyMatch(pod -> !Claims.hasEnded(pod));
    }

    private boolean holdsALease(String name) {
        return client
                .leases()
                .inAnyNamespace()
                .withField("metadata.name", name)
                .list(new ListOptionsBuilder().withResourceVersion("0").build())
                .getItems()
                .stream()
                .flatMap(lease -> Stream.ofNullable(lease.getSpec().getRenewTime()))
                .anyMatch(renewed -> renewed.toInstant().isAfter(Instant.now().minus(ABANDONED)));
    }
}
