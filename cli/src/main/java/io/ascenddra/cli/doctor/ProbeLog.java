package io.ascenddra.cli.doctor;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.ascenddra.cli.cluster.Cluster;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What {@code probe.sh} printed.
 *
 * @param runs by the name of the step
 * @param lastMessage the last line that is no result
 */
record ProbeLog(Map<String, Run> runs, String lastMessage) {
    private static final Pattern RESULT = Pattern.compile("([a-z]+) (\\{\"devices\":.*})");

    /**
     * One process.
     *
     * @param heldBytes what it allocated itself, unlike the runtime
     * @param usableBytes what it could allocate, write and read back
     * @param markedBytes the part of that which an earlier process had written
     * @param cores how many it used; 0 for all
     * @param busy work done in a second, in any unit
     */
    @JsonIgnoreProperties(ignoreUnknown = true)
    record Run(
            int devices,
            long totalBytes,
            int error,
            long freeBytes,
            long heldBytes,
            long usableBytes,
            long markedBytes,
            int cores,
            double busy) {
        boolean succeeded() {
            return devices == 1 && error == 0;
        }

        boolean worked() {
            return succeeded() && busy > 0;
        }
    }

    static ProbeLog parse(String log) {
        Map<String, Run> runs = new LinkedHashMap<>();
        String last = "nothing";
        for (String line : log.lines().toList()) {
            Matcher result = RESULT.matcher(line);
            if (result.matches()) {
                runs.put(result.group(1), Cluster.parse(result.group(2), Run.class));
            } else if (!line.isBlank()) {
                last = line;
            }
        }
        return new ProbeLog(runs, last);
    }

    Optional<Run> step(String name) {
        return Optional.ofNullable(runs.get(name));
    }

    /** Why a step has no useful result. */
    String failure(String name) {
        return step(name)
                .map(run -> "it saw %d devices and CANN error %d".formatted(run.devices(), run.error()))
                .orElse("the probe gave no result, and last said: " + lastMessage);
    }
}
