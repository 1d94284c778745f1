package io.ascenddra.plugin.host;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the kernel driver's records of which container has which chip. */
public record ChipHolders(HostRoot host) {
    private static final Pattern HEADING = Pattern.compile("ns_id (\\d{1,9}) .*root_tgid (\\d+) .*");
    private static final int FIRST_PRIVILEGED_ID = 128;

    /**
     * The host pid of the first process of each container that holds one of the chips. From Linux 5.17 a record outlives its
     * container, and this read is also what makes the driver drop it.
     */
    public List<String> refresh(List<Integer> chips) {
        List<String> holders = new ArrayList<>();
        List<String> current = List.of();
        for (String line : host.lines("/proc/uda/namespace_node")) {
            Matcher heading = HEADING.matcher(line);
            if (heading.matches()) {
                current = Integer.parseInt(heading.group(1)) < FIRST_PRIVILEGED_ID
                        ? List.of(heading.group(2))
                        : List.of();
            } else if (chips.stream().anyMatch(chip -> line.strip().matches("\\d+ +" + chip))) {
                holders.addAll(current);
            }
        }
        return holders.stream().distinct().toList();
    }
}
