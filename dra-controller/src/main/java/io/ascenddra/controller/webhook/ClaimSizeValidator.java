package io.ascenddra.controller.webhook;

import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.match.DeviceMatcher;
import io.ascenddra.allocation.match.KnownDevices;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.NpuRequest;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.input.Spelling;
import io.ascenddra.translation.request.ClusterHardware;
import io.ascenddra.translation.request.NodeTopology;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** Refuses a claim for more than any chip or server has, in the catalogue or in the cluster. It could never run. */
record ClaimSizeValidator(RequestResolver resolver, Catalog catalog, ClusterHardware hardware, KnownDevices known) {
    private static final List<String> BUILT_IN_CLASSES =
            List.of("ascend-npu", "ascend-vnpu", "ascend-share", "ascend-spare");
    private static final String HUAWEI_CLASS = "npu.huawei.com";

    /** Returns warnings. A request is refused only if none of its alternatives could be met. */
    List<String> check(Demand unresolved) {
        unresolved.alternatives().forEach(this::refuseMisspeltClass);
        CostBudget budget = new CostBudget();
        Demand demand = resolver.resolve(unresolved.withinLimits(), budget);
        List<String> warnings = new ArrayList<>();
        for (NpuRequest request : demand.requests()) {
            List<String> obstacles = request.alternatives().stream()
                    .filter(Alternative::takesNpus)
                    .flatMap(
                            alternative -> obstacle(alternative, warnings, budget)
                                    .map(text -> "request " + alternative.name() + ": " + text)
                                    .stream())
                    .toList();
            if (obstacles.size() == request.alternatives().size()) {
                throw new RefusedException(obstacles.get(0));
            }
            warnings.addAll(obstacles);
        }
        int most = mostChips(known.all().toList());
        if (demand.fewestCards() > most) {
            throw new RefusedException(
                    "the requests add up to %d cards, and no server has more than %d; spread them over several pods"
                            .formatted(demand.fewestCards(), most));
        }
        return warnings;
    }

    private void refuseMisspeltClass(Alternative alternative) {
        String name = alternative.deviceClass();
        if (name.equals(HUAWEI_CLASS) && !resolver.classes().containsKey(name)) {
            throw new RefusedException(
                    "request %s: there is no DeviceClass %s, which Huawei's DRA driver installs; use ascend-npu for whole cards"
                            .formatted(alternative.name(), name));
        }
        String nearest = Spelling.nearest(name, BUILT_IN_CLASSES);
        if (!nearest.equals(name)
                && Spelling.distance(name, nearest) <= 2
                && !resolver.classes().containsKey(name)) {
            throw new RefusedException("request %s: there is no DeviceClass %s; did you mean %s?"
                    .formatted(alternative.name(), name, nearest));
        }
    }

    private Optional<String> obstacle(Alternative wanted, List<String> warnings, CostBudget budget) {
        List<NodeDevice> selected =
                known.match(wanted.withSize(wanted.count(), Map.of()), resolver.matcher(), budget).stream()
                        .map(KnownDevices.Result::device)
                        .toList();
        if (selected.isEmpty()) {
            warnings.add(
                    "request %s: its selectors fit no known model that has such a device, so its pod may stay Pending; check the model's name"
                            .formatted(wanted.name()));
            return Optional.empty();
        }
        if (wanted.types().equals(Set.of(DeviceType.PARTITION))
                && wanted.count().orElse(1) > 1) {
            warnings.add(
                    "request %s: a container can use only one vNPU, so none will start with these; give each container a request"
                            .formatted(wanted.name()));
        }
        if (wanted.cards() > mostChips(selected)) {
            return Optional.of(
                    "count is %d, and no server has more than %d such chips; ask for fewer, or use several pods"
                            .formatted(wanted.cards(), mostChips(selected)));
        }
        // The catalogue need not give a model's memory.
        return selected.stream().anyMatch(device -> device.size().memory().count() == 0)
                ? Optional.empty()
                : tooLarge(wanted, selected);
    }

    /** Narrows the devices one capacity at a time, to name the one that no device has enough of. */
    private static Optional<String> tooLarge(Alternative wanted, List<NodeDevice> selected) {
        List<NodeDevice> devices = selected;
        for (Map.Entry<String, Long> asked : new TreeMap<>(wanted.capacity()).entrySet()) {
            String name = asked.getKey();
            List<NodeDevice> enough = devices.stream()
                    .filter(device -> DeviceMatcher.isLargeEnough(device, Map.of(name, asked.getValue())))
                    .toList();
            if (enough.isEmpty()) {
                long most = devices.stream()
                        .mapToLong(device -> device.capacities().getOrDefault(name, 0L))
                        .max()
                        .orElseThrow();
                LongFunction<Object> format = amount -> name.equals(Capacity.MEMORY) ? new Bytes(amount) : amount;
                return Optional.of(
                        "capacity.requests.%s is %s, and no %s that fits the rest of the request has more than %s; ask for less"
                                .formatted(
                                        name,
                                        format.apply(asked.getValue()),
                                        devices.get(0).type(),
                                        format.apply(most)));
            }
            devices = enough;
        }
        return Optional.empty();
    }

    private int mostChips(List<NodeDevice> devices) {
        return devices.stream()
                .map(device -> device.chip().chip().model())
                .distinct()
                .flatMap(model -> Stream.concat(
                        Stream.of(NodeTopology.largestOf(catalog.model(model))),
                        Stream.ofNullable(hardware.topologies().get(model))))
                .mapToInt(NodeTopology::chips)
                .max()
                .orElseThrow();
    }
}
