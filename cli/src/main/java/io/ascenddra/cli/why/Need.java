package io.ascenddra.cli.why;

import static java.util.stream.Collectors.joining;

import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.cli.doctor.PublishedDevice;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** One way to satisfy a request, with its class's selectors and its own. */
final class Need {
    private final Alternative ask;
    private final Map<String, Quantity> capacities;
    private final Predicate<Device> accepts;
    private final Map<String, List<PublishedDevice>> matching = new HashMap<>();

    Need(Alternative ask, Predicate<Device> accepts) {
        this.ask = ask;
        this.accepts = accepts;
        capacities = new TreeMap<>(ask.capacities());
        // Steering puts out a seat wherever the share fits.
        capacities.remove(Capacity.SEATS);
    }

    Alternative ask() {
        return ask;
    }

    Map<String, Quantity> capacities() {
        return capacities;
    }

    List<PublishedDevice> matching(Room room) {
        return matching.computeIfAbsent(
                room.name(),
                node -> room.wares().stream()
                        .filter(ware -> accepts.test(ware.device()))
                        .toList());
    }

    int countOn(Room room) {
        return ask.count().orElseGet(() -> Math.max(1, matching(room).size()));
    }

    /** Such as {@code 30 cores and 8Gi}; empty if it names no size. */
    String size() {
        return capacities.entrySet().stream()
                .map(entry -> entry.getKey().equals(Capacity.MEMORY)
                        ? entry.getValue().toString()
                        : entry.getValue() + " " + entry.getKey())
                .collect(joining(" and "));
    }

    /** In the same terms as {@link #size}. */
    String describe(ShareSize quota) {
        return (capacities().containsKey(Capacity.CORES) ? quota.cores() + " cores and " : "") + quota.memory();
    }

    /** How near the quota comes to this size, by its scarcest part; 1 or more if it is enough. */
    double nearness(ShareSize quota) {
        ShareSize wanted = ShareSize.of(capacities());
        double memory = (double) quota.memory().count() / wanted.memory().count();
        return wanted.cores() == 0 ? memory : Math.min(memory, (double) quota.cores() / wanted.cores());
    }
}
