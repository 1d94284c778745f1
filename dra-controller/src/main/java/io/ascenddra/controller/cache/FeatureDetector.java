package io.ascenddra.controller.cache;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.KubernetesVersion;
import io.ascenddra.api.Driver;
import io.ascenddra.daemon.ApiObjects;
import io.ascenddra.daemon.ControlLoop;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.Counter;
import io.fabric8.kubernetes.api.model.resource.v1.CounterSet;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSliceBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSliceSpec;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the cluster's features by dry-run writes: with a feature gate off, a write succeeds without the gated fields. It
 * looks again in the background, since the cluster may be upgraded, so no caller ever waits for the API server.
 */
public final class FeatureDetector implements Supplier<ClusterFeatures> {
    private static final Logger LOG = LoggerFactory.getLogger(FeatureDetector.class);
    private static final Duration PERIOD = Duration.ofMinutes(1);

    private static final Pattern SCHEDULER_IMAGE = Pattern.compile("(?:scheduler|kubernetes)[^/:]*:(v1\\.\\d+\\.\\d+)");

    private final KubernetesClient client;
    private final Cache<KubernetesVersion, Boolean> recentVersions =
            CacheBuilder.newBuilder().expireAfterWrite(Duration.ofHours(1)).build();
    private final CountDownLatch detected = new CountDownLatch(1);
    private volatile @Nullable ClusterFeatures known;

    FeatureDetector(KubernetesClient client) {
        this.client = client;
    }

    /** Returns once the API server has answered. */
    public static FeatureDetector start(KubernetesClient client) throws InterruptedException {
        FeatureDetector detector = new FeatureDetector(client);
        new ControlLoop("features").start(PERIOD, detector::detect);
        detector.detected.await();
        return detector;
    }

    @Override
    public ClusterFeatures get() {
        return requireNonNull(known);
    }

    void detect() {
        ClusterFeatures found = probe(schedulerVersion());
        if (client.getApiGroup("scheduling.volcano.sh") != null) {
            found = found.withOtherScheduler("volcano");
        }
        if (client.getApiGroup("kueue.x-k8s.io") != null) {
            found = found.withKueue();
        }
        if (!hasTaints()) {
            found = found.withoutTaints();
        }
        if (!found.equals(known)) {
            log(found);
        }
        known = found;
        detected.countDown();
    }

    /**
     * The oldest of the API server's and of the schedulers' pods. An upgrade of the control plane begins with the API server, so
     * where no such pod is visible, its earlier version counts for a while.
     */
    private KubernetesVersion schedulerVersion() {
        KubernetesVersion server =
                new KubernetesVersion(client.getKubernetesVersion().getGitVersion());
        recentVersions.put(server, true);
        List<KubernetesVersion> visible =
                client
                        .pods()
                        .inNamespace("kube-system")
                        .withLabel("component", "kube-scheduler")
                        .list()
                        .getItems()
                        .stream()
                        .flatMap(pod -> pod.getSpec().getContainers().stream())
                        .map(container -> SCHEDULER_IMAGE.matcher(container.getImage()))
                        .filter(Matcher::find)
                        .map(image -> new KubernetesVersion(image.group(1)))
                        .toList();
        return (visible.isEmpty() ? recentVersions.asMap().keySet() : visible)
                .stream().reduce(server, (oldest, other) -> other.isOlderThan(oldest) ? other : oldest);
    }

    private ClusterFeatures probe(KubernetesVersion version) {
        List<CounterSet> counters = List.of(new CounterSet(Map.of("probe", new Counter(new Quantity("1"))), "probe"));
        List<Device> devices = List.of(new DeviceBuilder()
                .withName("probe")
                .withAllowMultipleAllocations(true)
                .build());
        boolean hasCounters = !dryRun(counters, List.of()).getSharedCounters().isEmpty();
        boolean hasCapacity = Boolean.TRUE.equals(
                dryRun(List.of(), devices).getDevices().get(0).getAllowMultipleAllocations());
        try {
            dryRun(counters, devices);
            return new ClusterFeatures(hasCounters && hasCapacity, false, version);
        } catch (KubernetesClientException e) {
            if (e.getCode() != ApiObjects.INVALID) {
                throw e;
            }
            return new ClusterFeatures(hasCounters && hasCapacity, true, version);
        }
    }

    private boolean hasTaints() {
        Device tainted = new DeviceBuilder()
                .withName("probe")
                .addNewTaint()
                .withKey("probe")
                .withEffect("NoSchedule")
                .endTaint()
                .build();
        return !dryRun(List.of(), List.of(tainted))
                .getDevices()
                .get(0)
                .getTaints()
                .isEmpty();
    }

    private ResourceSliceSpec dryRun(List<CounterSet> counters, List<Device> devices) {
        ResourceSlice slice = new ResourceSliceBuilder()
                .withNewMetadata()
                .withName("ascend-dra-probe")
                .endMetadata()
                .withNewSpec()
                .withDriver(Driver.NAME)
                .withNodeName("probe")
                .withNewPool(1L, "probe/npu", 1L)
                .withSharedCounters(counters)
                .withDevices(devices)
                .endSpec()
                .build();
        return client.resource(slice).dryRun().create().getSpec();
    }

    private void log(ClusterFeatures features) {
        KubernetesVersion version = features.version();
        LOG.info("Kubernetes {}: using the {} layout", version, features.layout());
        if (!features.dynamic()) {
            LOG.warn(
                    "DRAPartitionableDevices or DRAConsumableCapacity is off, so only cards and settings.fixedChips are allocatable");
        }
    }
}
