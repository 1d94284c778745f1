package io.ascenddra.cli.ranktable;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.node.SuperPod;
import io.ascenddra.api.settings.SettingsFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * A rank table that passes the checks of HCCL's parser. It has no {@code host_ip}: where the chips have no address, that
 * field makes HCCL use the host's network, which is not the pod's.
 */
record RankTable(List<Rank> ranks, String version, @Nullable Integer devicePort) {
    static final String PLAIN = "1.0";
    static final String SUPER_POD = "1.2";

    /** A tenant cannot read the cluster's settings. */
    private static final Catalog CATALOG = SettingsFile.parse(new byte[0]).catalog();

    /** The ranks are in the order of their pods. Without a version, it takes the highest that suits them. */
    static RankTable of(List<Rank> ranks, @Nullable String version, @Nullable Integer devicePort) {
        if (ranks.isEmpty()) {
            throw new RefusedException("no running pod of it has an NPU; check the name, the labels and --namespace");
        }
        String highest = ranks.stream().allMatch(rank -> rank.superPod() != null) ? SUPER_POD : PLAIN;
        RankTable table = new RankTable(ranks, version == null ? highest : version, devicePort);
        table.checkChips();
        table.checkPorts();
        table.checkAddresses();
        return table;
    }

    private void checkChips() {
        refuseAny(
                rank -> CATALOG.model(rank.model()).has(Model.Trait.RANK_TABLE_V2),
                "needs a table of version 2.0, which this command cannot write; let HCCL find its peers without a table, as torchrun does");
        refuseEqual(
                rank -> Optional.of(List.of(rank.server(), rank.chip())),
                "are one chip, and HCCL takes one rank on each; give every rank a chip of its own");
        if (version.equals(SUPER_POD)) {
            refuseAny(
                    rank -> rank.superPod() == null,
                    "is in no super-pod, which version 1.2 needs; leave out --table-version");
            refuseEqual(
                    rank -> Optional.of(List.of(place(rank).id(), place(rank).sdid())),
                    "have one super-pod id and one SDID; have each super-pod given its own id, or use --table-version 1.0");
        }
    }

    private void checkPorts() {
        if (devicePort == null) {
            refuseAny(
                    rank -> rank.isShare() && !hasFixedPort(rank),
                    "is a share, and a neighbour may have HCCL's default port; give --device-port with a port that no other job on these chips uses");
        } else {
            refuseAny(
                    RankTable::hasFixedPort,
                    "is of a model on which HCCL's port cannot be changed; leave out --device-port");
        }
    }

    private void checkAddresses() {
        boolean inOneSuperPod = version.equals(SUPER_POD)
                && grouped(ranks, rank -> place(rank).id()).size() == 1;
        if (servers().size() > 1 && !inOneSuperPod) {
            refuseAny(
                    rank -> rank.address() == null,
                    "has no IP address, which it needs to reach the other servers; have one set with hccn_tool, then the node's plugin and the job restarted");
        }
        refuseEqual(
                rank -> Optional.ofNullable(rank.address()),
                "have the same IP address; have one of them changed with hccn_tool");
    }

    List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        if (!servers().values().stream().flatMap(List::stream).toList().equals(ranks)) {
            warnings.add(
                    "the ranks do not follow the order of the pods, because those of a server and of a super-pod must be consecutive; let each process look up its rank in the table");
        }
        if (grouped(ranks, Rank::model).size() > 1) {
            warnings.add("the chips are of the models %s, which HCCL may not combine"
                    .formatted(grouped(ranks, Rank::model).keySet()));
        }
        if (ranks.stream().anyMatch(rank -> rank.isShare() && hasFixedPort(rank))) {
            warnings.add("on this model only one share of a chip can use HCCL at a time");
        }
        return warnings;
    }

    /** HCCL reads every number from a string. */
    ObjectNode json() {
        Map<String, List<Rank>> servers = servers();
        ObjectNode table = JsonNodeFactory.instance
                .objectNode()
                .put("status", "completed")
                .put("version", version)
                .put("server_count", Integer.toString(servers.size()));
        int next = 0;
        for (Map.Entry<String, List<Rank>> server : servers.entrySet()) {
            ObjectNode entry =
                    table.withArrayProperty("server_list").addObject().put("server_id", server.getKey());
            for (Rank rank : server.getValue()) {
                describe(rank, next++, entry.withArrayProperty("device").addObject());
            }
        }
        if (version.equals(SUPER_POD)) {
            grouped(ranks, rank -> place(rank).id()).forEach((id, members) -> {
                ObjectNode entry =
                        table.withArrayProperty("super_pod_list").addObject().put("super_pod_id", id.toString());
                grouped(members, Rank::server)
                        .keySet()
                        .forEach(server -> entry.withArrayProperty("server_list")
                                .addObject()
                                .put("server_id", server));
            });
        }
        return table;
    }

    private void describe(Rank rank, int id, ObjectNode device) {
        device.put("rank_id", Integer.toString(id)).put("device_id", Integer.toString(rank.chip()));
        if (version.equals(SUPER_POD)) {
            device.put("super_device_id", Long.toString(place(rank).sdid()));
        }
        if (rank.address() != null) {
            device.put("device_ip", rank.address());
        }
        if (devicePort != null) {
            device.put("device_port", devicePort.toString());
        }
    }

    /** HCCL needs the servers of a super-pod to be listed together. */
    private Map<String, List<Rank>> servers() {
        return grouped(
                grouped(ranks, rank -> version.equals(SUPER_POD) ? place(rank).id() : 0).values().stream()
                        .flatMap(List::stream)
                        .toList(),
                Rank::server);
    }

    private static <K> Map<K, List<Rank>> grouped(List<Rank> some, Function<Rank, K> key) {
        return some.stream().collect(groupingBy(key, LinkedHashMap::new, toList()));
    }

    private static SuperPod place(Rank rank) {
        return requireNonNull(rank.superPod());
    }

    private static boolean hasFixedPort(Rank rank) {
        return CATALOG.model(rank.model()).has(Model.Trait.FIXED_HCCL_PORTS);
    }

    private void refuseAny(Predicate<Rank> isWrong, String problem) {
        ranks.stream().filter(isWrong).findFirst().ifPresent(rank -> {
            throw new RefusedException(rank + " " + problem);
        });
    }

    private void refuseEqual(Function<Rank, Optional<?>> key, String problem) {
        Map<Object, Rank> seen = new HashMap<>();
        for (Rank rank : ranks) {
            key.apply(rank).map(value -> seen.putIfAbsent(value, rank)).ifPresent(earlier -> {
                throw new RefusedException(earlier + " and " + rank + " " + problem);
            });
        }
    }
}
