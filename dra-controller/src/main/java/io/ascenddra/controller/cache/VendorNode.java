package io.ascenddra.controller.cache;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.device.NodeInfo;
import io.ascenddra.allocation.request.NodeConstraints;
import io.ascenddra.api.Quantities;
import io.ascenddra.api.settings.Legacy;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Taint;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A Node, with what another Ascend device plugin offers on it.
 *
 * @param resources empty if it has no such plugin. The kubelet keeps them in the capacity while the plugin restarts
 */
public record VendorNode(NodeInfo info, Set<String> resources) implements NodeConstraints.Target {
    public static VendorNode of(Node node, Legacy legacy) {
        return new VendorNode(
                NodeInfo.of(node),
                Stream.ofNullable(node.getStatus())
                        .flatMap(status -> Stream.of(status.getCapacity(), status.getAllocatable()))
                        .flatMap(amounts -> amounts.entrySet().stream())
                        .filter(amount ->
                                legacy.mayName(amount.getKey()) && Quantities.wholeNumber(amount.getValue()) > 0)
                        .map(Map.Entry::getKey)
                        .collect(toSet()));
    }

    @Override
    public String name() {
        return info.name();
    }

    @Override
    public Map<String, String> labels() {
        return info.labels();
    }

    /** Without Kubernetes' own, since a cordon or an outage ends. */
    @Override
    public List<Taint> taints() {
        return info.taints().stream()
                .filter(taint -> !taint.getKey().startsWith("node.kubernetes.io/"))
                .toList();
    }

    @Override
    public Map<String, Long> allocatable() {
        return info.allocatable();
    }
}
