package io.ascenddra.cli.why;

import static java.util.Comparator.comparingInt;

import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.cli.doctor.PublishedDevice;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Puts into words how far the nodes fall short of a need that none of them satisfies. */
record Lack(Need need, List<Room> rooms) {
    private record Free(String node, ShareSize size) {}

    Answer answer() {
        List<PublishedDevice> matching =
                rooms.stream().flatMap(room -> need.matching(room).stream()).toList();
        if (matching.isEmpty()) {
            Set<String> models = new TreeSet<>();
            rooms.forEach(room -> room.bookings().chips().forEach(chip -> models.add(chip.model())));
            return Answer.waits(
                    "No device of class %s matches its request %s; the nodes that it may use have %s."
                            .formatted(need.ask().deviceClass(), need.ask().name(), String.join(", ", models)),
                    "Check its selectors, and with kubectl npu doctor whether the cluster offers that class.");
        }
        String noun = matching.get(0).noun();
        return Answer.waits(
                "It needs %s; %s%s.".formatted(wanted(noun), found(noun), withheld(matching)), remedy(noun));
    }

    private String wanted(String noun) {
        OptionalInt count = need.ask().count();
        String size = need.size().isEmpty() ? "" : " of " + need.size();
        if (count.isEmpty()) {
            return "every " + noun + " of a node";
        }
        return count.getAsInt() == 1 ? "a " + noun + size : count.getAsInt() + " " + noun + "s" + size;
    }

    private String found(String noun) {
        Room best = roomiest(rooms);
        if (best.fitting(need) > 0) {
            return "the most free on one node is %d, on %s".formatted(best.fitting(need), best.name());
        }
        return largest(rooms)
                .map(free -> "the largest free %s is %s on %s".formatted(noun, need.describe(free.size()), free.node()))
                .orElse("none is free");
    }

    /** A chip that is in use is no news, but one that is sick or set aside is. */
    private String withheld(List<PublishedDevice> matching) {
        return matching.stream()
                .flatMap(ware -> Stream.ofNullable(ware.withheld()))
                .filter(reason -> !reason.contains("claim") && !reason.contains("run out"))
                .findFirst()
                .map(reason -> " (some are withheld: %s)".formatted(reason))
                .orElse("");
    }

    private String remedy(String noun) {
        List<Room> idle = rooms.stream().map(Room::idle).toList();
        if (idle.stream().noneMatch(room -> room.satisfies(need))) {
            int most = roomiest(idle).fitting(need);
            String limit = most > 0
                    ? "no node has more than " + most
                    : largest(idle)
                            .map(free -> "no %s is larger than %s".formatted(noun, need.describe(free.size())))
                            .orElse("no node can make one");
            return "Waiting will not help, as %s: ask for less.".formatted(limit);
        }
        return largest(rooms).isEmpty()
                ? "Wait for other pods to end, or add a node."
                : "Ask for that much, wait for other pods to end, or add a node.";
    }

    private Room roomiest(List<Room> among) {
        return among.stream().max(comparingInt(room -> room.fitting(need))).orElseThrow();
    }

    private Optional<Free> largest(List<Room> among) {
        return among.stream()
                .flatMap(room -> need.matching(room).stream()
                        .flatMap(ware -> room.free(ware).stream())
                        .map(size -> new Free(room.name(), size)))
                .max(Comparator.comparingDouble(free -> need.nearness(free.size())));
    }
}
