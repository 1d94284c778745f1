package io.ascenddra.allocation.capacity;

import io.ascenddra.api.catalog.Splitting;
import io.ascenddra.api.catalog.Template;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How a 310P assigns AI cores. A one-core vNPU takes a two-core group that a second one may join, so two half-empty
 * groups leave two cores that larger vNPUs cannot use, although a plain sum counts them as free.
 */
final class VGroups {
    private VGroups() {}

    /** The cores taken once every vNPU that has no group yet has joined a half-empty one where it can. */
    static int coresTaken(List<ChipAllocation.Partition> vnpus, Splitting splitting) {
        List<ChipAllocation.Partition> small = oneCore(vnpus, splitting);
        long groups = small.stream()
                .map(ChipAllocation.Partition::group)
                .filter(Objects::nonNull)
                .distinct()
                .count();
        int pairs = (int) Math.max(groups, (small.size() + 1) / 2);
        return vnpus.stream()
                        .mapToInt(vnpu -> cores(vnpu.template(), splitting))
                        .sum()
                - small.size()
                + 2 * pairs;
    }

    static Optional<Integer> halfEmptyGroup(List<ChipAllocation.Partition> vnpus, Splitting splitting) {
        List<Integer> groups = oneCore(vnpus, splitting).stream()
                .flatMap(vnpu -> Stream.ofNullable(vnpu.group()))
                .toList();
        return groups.stream()
                .filter(group -> Collections.frequency(groups, group) == 1)
                .findFirst();
    }

    static int cores(String template, Splitting splitting) {
        return splitting.template(template).map(Template::aiCores).orElse(0);
    }

    private static List<ChipAllocation.Partition> oneCore(List<ChipAllocation.Partition> vnpus, Splitting splitting) {
        return vnpus.stream()
                .filter(vnpu -> cores(vnpu.template(), splitting) == 1)
                .toList();
    }
}
