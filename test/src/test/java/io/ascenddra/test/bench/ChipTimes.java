package io.ascenddra.test.bench;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import io.ascenddra.allocation.priority.ReservationsFormat;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.test.cluster.Namespace;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Samples, twice a second, which chips of a {@link TimedTrace} are in use and which are reserved. */
final class ChipTimes implements AutoCloseable {
    final IntSummaryStatistics inUse = new IntSummaryStatistics();
    final IntSummaryStatistics idleReserved = new IntSummaryStatistics();
    double longestAvoidableWait;

    private final TimedTrace trace;
    private final SharedIndexInformer<ResourceClaim> claims;
    private final SharedIndexInformer<ConfigMap> reservations;
    private final Map<String, Double> avoidableSince = new HashMap<>();
    private double next;

    ChipTimes(Namespace test, TimedTrace trace) {
        this.trace = trace;
        KubernetesClient client = test.cluster().client();
        claims = client.resources(ResourceClaim.class).inNamespace(test.name()).inform();
        reservations = client.configMaps()
                .inNamespace("ascend-dra")
                .withName(ReservationsFormat.CONFIG_MAP)
                .inform();
    }

    void sample() {
        if (trace.now() < next) {
            return;
        }
        next = trace.now() + 0.5;
        Map<String, TimedTrace.Job> byName = trace.jobs.stream().collect(toMap(job -> job.name, job -> job));
        ListMultimap<String, TimedTrace.Job> tenants = ArrayListMultimap.create();
        for (ResourceClaim claim : claims.getStore().list()) {
            TimedTrace.Job job = byName.get(claim.getMetadata().getName().replaceFirst("^(job-\\d+).*", "$1"));
            Claims.results(claim)
                    .forEach(result -> tenants.put(
                            Claims.node(claim).orElseThrow() + "/"
                                    + result.getDevice().split("-", -1)[1],
                            job));
        }
        Set<String> reserved = reservations.getStore().list().stream()
                .flatMap(stored -> ReservationsFormat.read(stored.getData()).stream())
                .flatMap(one -> one.chips().stream().map(chip -> one.node() + "/" + chip))
                .collect(toSet());
        inUse.accept(tenants.keySet().size());
        idleReserved.accept(Sets.difference(reserved, tenants.keySet()).size());
        tenants.keySet().removeAll(reserved);
        Set<String> avoidable = trace.jobs.stream()
                .filter(job -> job.isWaiting() && job.kind.load() == 1)
                .filter(job -> tenants.keySet().stream().anyMatch(chip -> canBeEmptied(chip, tenants)))
                .map(TimedTrace.Job::pod)
                .collect(toSet());
        avoidableSince.keySet().retainAll(avoidable);
        avoidable.forEach(pod -> longestAvoidableWait =
                Math.max(longestAvoidableWait, trace.now() - avoidableSince.computeIfAbsent(pod, key -> trace.now())));
    }

    /** By first fit, and by sums of its own rather than the driver's rules. */
    private static boolean canBeEmptied(String chip, ListMultimap<String, TimedTrace.Job> tenants) {
        ListMultimap<String, TimedTrace.Job> others = ArrayListMultimap.create(tenants);
        return others.removeAll(chip).stream()
                .allMatch(moved -> moved.isMovable()
                        && !moved.urgent
                        && others.keySet().stream()
                                .filter(other -> hasRoom(others.get(other), moved.kind))
                                .findFirst()
                                .map(other -> others.put(other, moved))
                                .orElse(false));
    }

    private static boolean hasRoom(List<TimedTrace.Job> tenants, Trace.Kind kind) {
        return tenants.stream()
                        .allMatch(job -> job.kind.name().startsWith("share")
                                == kind.name().startsWith("share"))
                && tenants.stream().mapToDouble(job -> job.kind.cores()).sum() + kind.cores() <= 1.001
                && tenants.stream().mapToDouble(job -> job.kind.memory()).sum() + kind.memory() <= 1.001;
    }

    @Override
    public void close() {
        claims.close();
        reservations.close();
    }
}
