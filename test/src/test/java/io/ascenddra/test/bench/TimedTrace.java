package io.ascenddra.test.bench;

import static java.util.Comparator.comparing;

import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.Placements;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Plays seeded arrivals on fake nodes. Each job ends once it has been bound for its length; an evicted one gets a new pod. */
final class TimedTrace implements AutoCloseable {
    private static final double MEAN_SECONDS = 60;
    private static final int URGENT_ONE_IN = 10;

    /** Times are in seconds from the start of the run. */
    static final class Job {
        final String name;
        final Trace.Kind kind;
        final boolean urgent;
        final double arrival;
        double left;
        double created = Double.NaN;
        double firstBound = Double.NaN;
        double bound = Double.NaN;
        int pods;
        boolean ended;
        OwnerReference owner;

        Job(String name, Trace.Kind kind, boolean urgent, double arrival, double length) {
            this.name = name;
            this.kind = kind;
            this.urgent = urgent;
            this.arrival = arrival;
            left = length;
        }

        String pod() {
            return name + "-" + pods;
        }

        boolean isWaiting() {
            return pods > 0 && !ended && Double.isNaN(bound);
        }

        /** Shares and vNPUs are servers, which have a controller. */
        boolean isMovable() {
            return kind.load() < 1;
        }
    }

    final List<Job> jobs = new ArrayList<>();

    /** The node of each pod that has been bound. */
    final Map<String, String> nodes = new ConcurrentHashMap<>();

    private final Map<String, Double> boundAt = new ConcurrentHashMap<>();
    private final Set<String> deleted = ConcurrentHashMap.newKeySet();
    private final Namespace test;
    private final KubernetesClient client;
    private final SharedIndexInformer<Pod> informer;
    private long start;

    /** The jobs that fill the cluster at first have negative arrivals, the largest first. */
    TimedTrace(Namespace test, double chipsOfLoad, double seconds) {
        this.test = test;
        client = test.cluster().client();
        Random random = new Random(15);
        List<Trace.Kind> urn = Trace.urn();
        double meanLoad = urn.stream().mapToDouble(Trace.Kind::load).average().orElseThrow();
        for (double load = 0; load < chipsOfLoad - 1; ) {
            Trace.Kind kind = urn.get(random.nextInt(urn.size()));
            if (load + kind.load() <= chipsOfLoad) {
                load += kind.load();
                jobs.add(new Job("job-" + jobs.size(), kind, false, -kind.load(), length(random)));
            }
        }
        jobs.sort(comparing(job -> job.arrival));
        for (double time = 0;
                time < seconds;
                time -= Math.log(random.nextDouble()) * MEAN_SECONDS * meanLoad / chipsOfLoad) {
            jobs.add(new Job(
                    "job-" + jobs.size(),
                    urn.get(random.nextInt(urn.size())),
                    random.nextInt(URGENT_ONE_IN) == 0,
                    time,
                    length(random)));
        }
        informer = client.pods().inNamespace(test.name()).inform(new ResourceEventHandler<>() {
            @Override
            public void onAdd(Pod pod) {
                onUpdate(pod, pod);
            }

            @Override
            public void onUpdate(Pod old, Pod pod) {
                if (pod.getSpec().getNodeName() != null) {
                    nodes.put(pod.getMetadata().getName(), pod.getSpec().getNodeName());
                    boundAt.putIfAbsent(pod.getMetadata().getName(), now());
                }
            }

            @Override
            public void onDelete(Pod pod, boolean unknown) {
                deleted.add(pod.getMetadata().getName());
            }
        });
    }

    /** Submits the first jobs, and starts the clock once the scheduler has tried them all. */
    void fill() {
        Placements placements = new Placements(test);
        jobs.stream().filter(job -> job.arrival < 0).forEach(job -> {
            submit(job);
            placements.isPlaceable(job.pod());
        });
        start = System.nanoTime();
        boundAt.replaceAll((pod, time) -> 0.0);
    }

    double now() {
        return (System.nanoTime() - start) / 1e9;
    }

    /** Does whatever is due. */
    void advance() {
        for (Job job : jobs) {
            if (job.pods == 0 && job.arrival <= now()) {
                job.created = now();
                submit(job);
            } else if (job.pods > 0 && !job.ended) {
                advance(job);
            }
        }
    }

    private void advance(Job job) {
        if (job.isWaiting() && boundAt.containsKey(job.pod())) {
            job.bound = boundAt.get(job.pod());
            job.firstBound = job.pods == 1 ? job.bound : job.firstBound;
        }
        if (deleted.contains(job.pod())) {
            job.left -= job.isWaiting() ? 0 : now() - job.bound;
            job.bound = Double.NaN;
            submit(job);
        } else if (now() > job.bound + job.left) {
            job.ended = true;
            client.pods().inNamespace(test.name()).withName(job.pod()).delete();
        }
    }

    private void submit(Job job) {
        job.pods++;
        Pod pod = FakeNodes.pod(job.pod(), job.kind.name());
        pod.getSpec().setPriorityClassName(job.urgent ? "urgent" : null);
        pod.getSpec().setRestartPolicy(job.isMovable() ? "Always" : "Never");
        if (job.isMovable()) {
            if (job.owner == null) {
                ConfigMap owner = client.configMaps()
                        .inNamespace(test.name())
                        .resource(new ConfigMapBuilder()
                                .withNewMetadata()
                                .withName(job.name)
                                .endMetadata()
                                .build())
                        .create();
                job.owner = new OwnerReference(
                        "v1",
                        false,
                        true,
                        "ConfigMap",
                        job.name,
                        owner.getMetadata().getUid());
            }
            pod.getMetadata().setOwnerReferences(List.of(job.owner));
        }
        new Placements(test).submit(pod);
    }

    private static double length(Random random) {
        return MEAN_SECONDS * (0.2 + 1.6 * random.nextDouble());
    }

    @Override
    public void close() {
        informer.close();
        new Placements(test).clear();
    }
}
