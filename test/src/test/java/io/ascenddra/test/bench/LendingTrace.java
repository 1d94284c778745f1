package io.ascenddra.test.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ascenddra.api.Bytes;
import io.ascenddra.test.cluster.BurnEvents;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.dsl.LogWatch;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Records what a namespace's {@code npu-burn} pods print, also those that are evicted, and each write of a slice. */
final class LendingTrace implements AutoCloseable {
    private final Map<String, ByteArrayOutputStream> logs = new ConcurrentHashMap<>();
    private final List<LogWatch> followers = new CopyOnWriteArrayList<>();
    private final Map<String, Bytes> offers = new ConcurrentHashMap<>();
    private final List<Write> writes = new CopyOnWriteArrayList<>();
    private final List<Watch> watches = new ArrayList<>();

    private record Write(double time, boolean shrinks) {}

    LendingTrace(Namespace test) {
        KubernetesClient client = test.cluster().client();
        watches.add(client.pods().inNamespace(test.name()).watch(onChange(pod -> follow(client, pod))));
        watches.add(client.resources(ResourceSlice.class).watch(onChange(this::written)));
    }

    private void follow(KubernetesClient client, Pod pod) {
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        if ("Running".equals(pod.getStatus().getPhase())
                && logs.putIfAbsent(pod.getMetadata().getName(), log) == null) {
            followers.add(client.pods().resource(pod).withReadyWaitTimeout(0).watchLog(log));
        }
    }

    private void written(ResourceSlice slice) {
        boolean shrinks = false;
        for (var device : slice.getSpec().getDevices()) {
            if (device.getName().startsWith("spare-")) {
                Bytes offer = Cluster.isWithheld(device)
                        ? Bytes.ZERO
                        : Bytes.of(device.getCapacity().get("memory").getValue());
                Bytes before = offers.put(device.getName(), offer);
                shrinks |= before != null && offer.compareTo(before) < 0;
            }
        }
        writes.add(new Write(now(), shrinks));
    }

    Span during(Runnable work) {
        double start = now();
        work.run();
        return new Span(start, now());
    }

    final class Span {
        private final double start;
        private final double end;

        private Span(double start, double end) {
            this.start = start;
            this.end = end;
        }

        double seconds() {
            return end - start;
        }

        List<JsonNode> events(String name) {
            return logs.values().stream()
                    .flatMap(log -> BurnEvents.in(log.toString(UTF_8), name).stream())
                    .filter(event -> covers(timeOf(event)))
                    .toList();
        }

        /** By the kernels that completed. Those of a borrower's last, partial second before it ends are left out. */
        double busyPercent(int chips) {
            double micros = Stream.concat(events("requests").stream(), events("progress").stream())
                    .mapToDouble(event -> event.path("workUs").asDouble())
                    .sum();
            return micros / 1e4 / seconds() / chips;
        }

        int failedAllocations() {
            return (int) events("peak").stream()
                    .filter(peak -> peak.path("error").asInt() != 0)
                    .count();
        }

        double p99Millis() {
            return p99Millis(events("requests").stream());
        }

        /** Without the seconds from the start of an owner's peak to its return. */
        double p99MillisBetweenRecalls() {
            List<JsonNode> peaks = events("peak");
            return p99Millis(events("requests").stream()
                    .filter(second -> peaks.stream()
                            .noneMatch(peak -> timeOf(second) >= timeOf(peak)
                                    && timeOf(second) - second.path("seconds").asDouble() <= returnOf(peak))));
        }

        private double p99Millis(Stream<JsonNode> seconds) {
            double[] micros = seconds.flatMap(
                            second -> second.path("latenciesUs").valueStream())
                    .mapToDouble(JsonNode::asDouble)
                    .sorted()
                    .toArray();
            return micros[micros.length * 99 / 100] / 1000;
        }

        /** For each allocation during which a borrower exited, from the last such exit to its return. */
        List<Duration> waitsBeyondExit() {
            List<Duration> waits = new ArrayList<>();
            for (JsonNode peak : events("peak")) {
                double returned = returnOf(peak);
                events("exit").stream()
                        .mapToDouble(LendingTrace::timeOf)
                        .filter(exit -> exit >= timeOf(peak) && exit <= returned)
                        .max()
                        .ifPresent(exit -> waits.add(Duration.ofNanos((long) ((returned - exit) * 1e9))));
            }
            return waits;
        }

        long sliceWrites(boolean shrinking) {
            return writes.stream()
                    .filter(write -> covers(write.time()) && write.shrinks() == shrinking)
                    .count();
        }

        private boolean covers(double time) {
            return time >= start && time < end;
        }
    }

    private static double timeOf(JsonNode event) {
        return event.path("time").asDouble();
    }

    private static double returnOf(JsonNode peak) {
        return timeOf(peak) + peak.path("waitMs").asDouble() / 1000;
    }

    private static double now() {
        return System.currentTimeMillis() / 1000.0;
    }

    private static <T> Watcher<T> onChange(Consumer<T> listener) {
        return new Watcher<>() {
            @Override
            public void eventReceived(Action action, T object) {
                listener.accept(object);
            }

            @Override
            public void onClose(WatcherException cause) {
                throw new AssertionError(cause);
            }
        };
    }

    @Override
    public void close() {
        watches.forEach(Watch::close);
        followers.forEach(LogWatch::close);
    }
}
