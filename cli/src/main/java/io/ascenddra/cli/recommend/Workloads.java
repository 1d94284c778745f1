package io.ascenddra.cli.recommend;

import static io.ascenddra.cli.recommend.Workload.CRON_JOB;
import static io.ascenddra.cli.recommend.Workload.DAEMON_SET;
import static io.ascenddra.cli.recommend.Workload.DEPLOYMENT;
import static io.ascenddra.cli.recommend.Workload.JOB;
import static io.ascenddra.cli.recommend.Workload.STATEFUL_SET;
import static java.util.Comparator.comparingInt;

import io.ascenddra.api.RefusedException;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.Query;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * Finds a pod's workload from its name, which is all that Prometheus keeps of a pod that is gone. A stem is a pod's name
 * without the five random characters that Kubernetes adds to a generated one.
 *
 * @param known the cluster's workloads, which decide where a name has several readings
 */
record Workloads(Set<Workload> known, Instant now) {
    /** Kubernetes cuts a longer prefix to this length. */
    private static final int LONGEST_STEM = 58;
    /** Matches a generated name. Its group is the stem. */
    static final String GENERATED = "(.+-|.{" + LONGEST_STEM + "})[bcdfghjklmnpqrstvwxz2456789]{5}";

    /** A pod template's hash is a number whose digits are mapped to these characters. */
    private static final Pattern HASHED = Pattern.compile("(.+)-[4-9bcdf]{6,10}");
    /** The scheduled time in Unix minutes, and an indexed Job's index. */
    private static final Pattern SCHEDULED = Pattern.compile("(.+)-([23]\\d{7})(-\\d+)?");

    private static final Pattern NUMBERED = Pattern.compile("(.+)-\\d+");
    private static final Pattern CUT_SUFFIX = Pattern.compile("-[\\dbcdf-]*");
    private static final Map<String, String> GROUPS =
            Map.of(DEPLOYMENT, "apps", STATEFUL_SET, "apps", DAEMON_SET, "apps", JOB, "batch", CRON_JOB, "batch");

    static Workloads read(Cluster cluster, Optional<String> namespace, Instant now, Consumer<String> warn) {
        Set<Workload> known = new HashSet<>();
        List<String> unread = new ArrayList<>();
        String scope =
                namespace.map(name -> "namespaces/" + Query.segment(name) + "/").orElse("");
        new TreeMap<>(GROUPS).forEach((kind, group) -> {
            try {
                cluster.visit(
                        "/apis/%s/v1/%s%ss".formatted(group, scope, kind),
                        Query.ALL_NAMESPACES,
                        JsonNode.class,
                        object -> known.add(new Workload(
                                object.at("/metadata/namespace").asString(""),
                                kind,
                                object.at("/metadata/name").asString(""))));
            } catch (RefusedException e) {
                unread.add(String.valueOf(e.getMessage()));
            }
        });
        if (!unread.isEmpty()) {
            warn.accept("some pods may be listed apart from their workload: " + unread.get(0));
        }
        return new Workloads(known, now);
    }

    Workload of(String namespace, String stem) {
        Workload pod = new Workload(namespace, "pod", stem);
        Workload pods = new Workload(namespace, "pods", stem + "*");
        if (stem.endsWith("-")) {
            return generatedBy(namespace, stem.substring(0, stem.length() - 1))
                    .or(() -> cutFrom(namespace, stem))
                    .orElse(pods);
        }
        return owner(namespace, STATEFUL_SET, NUMBERED, stem)
                .filter(known::contains)
                .or(() -> cutFrom(namespace, stem))
                .orElse(stem.length() == LONGEST_STEM ? pods : pod);
    }

    private Optional<Workload> generatedBy(String namespace, String prefix) {
        Optional<Workload> cronJob = owner(namespace, CRON_JOB, SCHEDULED, prefix);
        Optional<Workload> deployment = owner(namespace, DEPLOYMENT, HASHED, prefix);
        return List.of(
                        cronJob,
                        Optional.of(new Workload(namespace, JOB, prefix)),
                        Optional.of(new Workload(namespace, DAEMON_SET, prefix)),
                        deployment,
                        owner(namespace, JOB, NUMBERED, prefix))
                .stream()
                .flatMap(Optional::stream)
                .filter(known::contains)
                .findFirst()
                .or(() -> cronJob.filter(unused -> isRecentSchedule(prefix)))
                .or(() -> deployment);
    }

    /** A date such as 20260301 has eight digits too. */
    private boolean isRecentSchedule(String prefix) {
        Matcher name = SCHEDULED.matcher(prefix);
        return name.matches()
                && Duration.between(Instant.ofEpochSecond(60 * Long.parseLong(name.group(2))), now)
                                .abs()
                                .toDays()
                        < 3660;
    }

    private Optional<Workload> cutFrom(String namespace, String stem) {
        if (stem.length() != LONGEST_STEM) {
            return Optional.empty();
        }
        return known.stream()
                .filter(workload -> workload.namespace().equals(namespace))
                .filter(workload -> workload.name().startsWith(stem)
                        || (stem.startsWith(workload.name())
                                && CUT_SUFFIX
                                        .matcher(stem.substring(workload.name().length()))
                                        .matches()))
                // A CronJob comes before its Jobs, whose names are longer.
                .min(comparingInt((Workload workload) -> workload.name().length())
                        .thenComparing(Workload::toString));
    }

    private static Optional<Workload> owner(String namespace, String kind, Pattern form, String name) {
        Matcher parts = form.matcher(name);
        return parts.matches() ? Optional.of(new Workload(namespace, kind, parts.group(1))) : Optional.empty();
    }
}
