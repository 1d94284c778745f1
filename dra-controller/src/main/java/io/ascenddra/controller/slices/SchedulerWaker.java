package io.ascenddra.controller.slices;

import com.google.common.collect.Comparators;
import io.ascenddra.allocation.device.DeviceAvailability;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.api.Driver;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.daemon.ControlLoop;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Makes the scheduler try again the pods whose shares it has refused. While it binds a share it can count that share twice, and so
 * refuse a pod that fits. No event follows, so it would try that pod again only after five minutes. Any update of a slice is such an event.
 */
public final class SchedulerWaker {
    private static final String ANNOTATION = Driver.NAME + "/retry-after";

    /** For the bindings to end, so that the next attempt is not refused in the same way. */
    private static final Duration QUIET = Duration.ofSeconds(1);

    /** Bounds the work of one snapshot, whatever tenants ask for. */
    private static final int MOST_SIZES = 16;

    /** A borrower that a chip has room for may lack something else for good, so only a few updates come at a faster rate. */
    private static final Duration LOAN_INTERVAL = Duration.ofMinutes(1);

    private static final int LOAN_BURST = 5;

    private final KubernetesClient client;
    private final AtomicReference<@Nullable ClusterSnapshot> unexamined = new AtomicReference<>();
    private volatile Instant unanswered = Instant.EPOCH;
    private Instant answered = Instant.EPOCH;
    private Instant answeredLoan = Instant.EPOCH;
    private Instant nextForLoans = Instant.EPOCH;

    SchedulerWaker(KubernetesClient client) {
        this.client = client;
    }

    public static SchedulerWaker start(KubernetesClient client) {
        SchedulerWaker waker = new SchedulerWaker(client);
        new ControlLoop("scheduler-waker").start(QUIET, () -> waker.wakeIfDue(Instant.now()));
        return waker;
    }

    public void observe(ClusterSnapshot snapshot) {
        boolean refused = snapshot.pending().stream()
                .anyMatch(pod -> pod.pod().unschedulable() && pod.types().contains(DeviceType.SHARE));
        unanswered = refused ? snapshot.lastAllocation() : Instant.EPOCH;
        unexamined.set(snapshot);
    }

    /** Borrowers wait in long queues, so only one for which some chip has room counts. */
    static boolean refusedAnOffer(ClusterSnapshot snapshot) {
        return snapshot.pending().stream()
                .filter(pod -> pod.pod().unschedulable())
                .flatMap(pod -> pod.demand().alternatives().stream())
                .filter(Alternative::borrows)
                .map(Alternative::capacity)
                .distinct()
                .limit(MOST_SIZES)
                .anyMatch(size -> snapshot.nodes().stream()
                        .anyMatch(node -> node.devices(DeviceType.SPARE).stream()
                                .anyMatch(device -> node.hasRoomFor(device, size)
                                        && DeviceAvailability.unusable(device, node)
                                                .isEmpty())));
    }

    /** Once for each allocation that is followed by a pause. */
    void wakeIfDue(Instant now) {
        Instant allocation = unanswered;
        if (isDue(allocation, answered, now)) {
            updateASlice(allocation);
            answered = allocation;
        }
        ClusterSnapshot snapshot = unexamined.get();
        if (snapshot == null || now.isBefore(nextForLoans) || !isDue(snapshot.lastLoan(), answeredLoan, now)) {
            return;
        }
        if (refusedAnOffer(snapshot)) {
            updateASlice(snapshot.lastLoan());
            answeredLoan = snapshot.lastLoan();
            nextForLoans = Comparators.max(nextForLoans, now.minus(LOAN_INTERVAL.multipliedBy(LOAN_BURST - 1)))
                    .plus(LOAN_INTERVAL);
        }
        unexamined.compareAndSet(snapshot, null);
    }

    private static boolean isDue(Instant allocation, Instant answered, Instant now) {
        return allocation.isAfter(answered) && !now.isBefore(allocation.plus(QUIET));
    }

    private void updateASlice(Instant allocation) {
        client
                .resources(ResourceSlice.class)
                .withField("spec.driver", Driver.NAME)
                .list(new ListOptionsBuilder().withLimit(1L).build())
                .getItems()
                .stream()
                .findFirst()
                .ifPresent(slice -> {
                    slice.getMetadata().setAnnotations(Map.of(ANNOTATION, allocation.toString()));
                    client.resource(slice).update();
                });
    }
}
