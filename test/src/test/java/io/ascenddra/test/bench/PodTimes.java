package io.ascenddra.test.bench;

import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The times at which one watch saw each pod of a namespace created, bound and running. */
final class PodTimes implements AutoCloseable {
    private final Map<String, Long> seen = new ConcurrentHashMap<>();
    private final Watch watch;

    PodTimes(Namespace test) {
        watch = test.cluster().client().pods().inNamespace(test.name()).watch(new Watcher<>() {
            @Override
            public void eventReceived(Action action, Pod pod) {
                String name = pod.getMetadata().getName();
                Stream.of(
                                "created",
                                pod.getSpec().getNodeName() == null ? "" : "bound",
                                pod.getStatus().getPhase())
                        .forEach(stage -> seen.putIfAbsent(name + "/" + stage, System.nanoTime()));
            }

            @Override
            public void onClose(WatcherException cause) {
                throw new AssertionError(cause);
            }
        });
    }

    /** From its creation to {@code bound} or {@code Running}. */
    Duration await(String pod, String stage) {
        Cluster.eventually().pollInterval(Duration.ofMillis(20)).until(() -> seen.containsKey(pod + "/" + stage));
        return Duration.ofNanos(seen.get(pod + "/" + stage) - seen.get(pod + "/created"));
    }

    @Override
    public void close() {
        watch.close();
    }
}
