package io.ascenddra.controller.volcano;

import static java.util.stream.Collectors.toMap;

import com.google.common.math.LongMath;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.NpuRequest;
import io.ascenddra.api.catalog.Model;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** What pods are charged in a Queue. A claim that several of them use counts once. */
record QueueUsage(BiFunction<String, String, Optional<NpuClaim>> claims) {
    Map<String, Long> of(Collection<QueuedPod> pods) {
        Map<String, Long> total = new HashMap<>();
        pods.forEach(pod -> add(total, pod.legacy()));
        pods.stream()
                .flatMap(this::claimsOf)
                .collect(toMap(NpuClaim::key, NpuClaim::demand, (one, other) -> one))
                .values()
                .forEach(demand -> demand.requests().forEach(request -> add(total, mostOf(request))));
        return total;
    }

    long of(Collection<QueuedPod> pods, String key) {
        return of(pods).getOrDefault(key, 0L);
    }

    /** Whether the pod is charged something under this key that Volcano does not count. */
    boolean isHiddenFromVolcano(QueuedPod pod, String key) {
        return (pod.translated() && pod.legacy().containsKey(key))
                || claimsOf(pod)
                        .flatMap(claim -> claim.demand().requests().stream())
                        .filter(request -> request.alternatives().stream()
                                .anyMatch(one ->
                                        one.name().contains("/") || one.count().isEmpty()))
                        .anyMatch(request -> mostOf(request).containsKey(key));
    }

    boolean isKnown(QueuedPod pod) {
        return pod.claims() != null && claimsOf(pod).count() == pod.claims().size();
    }

    private Stream<NpuClaim> claimsOf(QueuedPod pod) {
        return Stream.ofNullable(pod.claims())
                .flatMap(List::stream)
                .flatMap(name -> claims.apply(pod.ref().namespace(), name).stream());
    }

    /** Volcano counts neither alternatives nor a request for all devices. Here they cost the most that they could get. */
    private static Map<String, Long> mostOf(NpuRequest request) {
        Map<String, Long> most = new HashMap<>();
        for (Alternative alternative : request.alternatives()) {
            String key = QueueLimits.DEVICE_CLASS + alternative.deviceClass();
            long count = alternative.count().orElse(Model.LARGEST_SET);
            most.merge(key, count, Math::max);
            alternative
                    .capacity()
                    .forEach((name, amount) -> most.merge(
                            name + "." + key, LongMath.saturatedMultiply(Math.max(0, amount), count), Math::max));
        }
        return most;
    }

    private static void add(Map<String, Long> total, Map<String, Long> more) {
        more.forEach((key, amount) -> total.merge(key, amount, LongMath::saturatedAdd));
    }
}
