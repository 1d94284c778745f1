package io.ascenddra.test.cluster;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.platform.commons.annotation.Testable;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;

/**
 * Shares two clusters among the test classes, which JUnit starts all at once because a cluster test mostly waits. A
 * cluster runs every class that has its options before it is recreated. A sequential run starts only the first cluster.
 * A third would make the suite slower on two cores.
 */
final class ClusterPool implements AutoCloseable {
    private final List<Cluster> clusters = List.of(new Cluster(0), new Cluster(1));
    private final Map<Cluster, ClusterOptions> options = new HashMap<>();
    private final Set<Cluster> busy = new HashSet<>();
    private final Set<Class<?>> waiting = new HashSet<>();

    synchronized Cluster take(Class<?> test) throws InterruptedException {
        waiting.add(test);
        while (true) {
            for (Cluster cluster : clusters) {
                if (!busy.contains(cluster) && test.equals(nextFor(cluster))) {
                    waiting.remove(test);
                    busy.add(cluster);
                    options.put(cluster, ClusterOptions.of(test));
                    notifyAll();
                    return cluster;
                }
            }
            wait();
        }
    }

    synchronized void release(Cluster cluster) {
        busy.remove(cluster);
        notifyAll();
    }

    @Override
    public void close() {
        clusters.forEach(Cluster::close);
    }

    /** Both clusters take classes with the same options only when no others are left. The group with the most tests goes first. */
    private Class<?> nextFor(Cluster cluster) {
        Map<ClusterOptions, Long> sizes = waiting.stream()
                .collect(groupingBy(ClusterOptions::of, Collectors.summingLong(ClusterPool::methodsOf)));
        return Collections.min(
                waiting,
                comparing((Class<?> test) -> clusters.stream()
                                .anyMatch(other -> !other.equals(cluster)
                                        && ClusterOptions.of(test).equals(options.get(other))))
                        .thenComparing(test -> !ClusterOptions.of(test).equals(options.get(cluster)))
                        .thenComparing(test -> -sizes.get(ClusterOptions.of(test)))
                        .thenComparing(Class::getName));
    }

    private static long methodsOf(Class<?> test) {
        return AnnotationSupport.findAnnotatedMethods(test, Testable.class, HierarchyTraversalMode.TOP_DOWN)
                .size();
    }
}
