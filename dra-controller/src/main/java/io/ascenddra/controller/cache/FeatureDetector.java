package io.ascenddra.controller.cache;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.SchedulerBug;
import io.ascenddra.api.Driver;
import io.ascenddra.api.settings.Settings;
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
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the cluster's abilities by dry-run writes: with a gate off, a write succeeds without the gated fields. */
public final class FeatureDetector {
    private static final Logger LOG = LoggerFactory.getLogger(FeatureDetector.class);
    private static final Duration TRUST = Duration.ofMinutes(1);
    private static final int INVALID = 422;

    private final KubernetesClient client;

    private final Settings settings;
    private @Nullable ClusterFeatures known;
    private long probedAt;

    public FeatureDetector(KubernetesClient client, Settings settings) {
        this.client = client;

        this.settings = settings;
    }

    /** Empty until the API server has answered once. Asked again now and then, as the cluster may be upgraded. */
    public synchronized Optional<ClusterFeatures> current() {
        if (known == null || System.nanoTime() - probedAt > TRUST.toNanos()) {
            probedAt = System.nanoTime();
            try {
                String version = client.getKubernetesVersion().getGitVersion();
                ClusterFeatures found = probe(SchedulerBug.PANICS_ON_ALL.isIn(version));
                if (!found.equals(known)) {
                    announce(found, version);
                }
                known = found;
            } catch (KubernetesClientException e) {
                LOG.warn("cannot find out what the cluster can do, and will try again: {}", e.getMessage());
            }
        }
        return Optional.ofNullable(known);
    }

    private ClusterFeatures probe(boolean panicsOnAll) {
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
            return new ClusterFeatures(hasCounters && hasCapacity, false, panicsOnAll);
        } catch (KubernetesClientException e) {
            if (e.getCode() != INVALID) {
                throw e;
            }
            return new ClusterFeatures(hasCounters && hasCapacity, true, panicsOnAll);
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

    private void announce(ClusterFeatures abilities, String version) {
        LOG.info("Kubernetes {}: using the {} layout", version, abilities.layout());
        if (settings.health().evict() && !hasTaints()) {
            LOG.warn("health.evict is on, but DRADeviceTaints is off, so no pod will be evicted; turn that gate on");
        }
        if (!abilities.dynamic()) {
            LOG.warn(
                    "DRAPartitionableDevices or DRAConsumableCapacity is off, so only cards and settings.fixedChips are on offer");
        } else if (!settings.steering() && SchedulerBug.SHARES_BLOCK_NOTHING.isIn(version)) {
            LOG.warn(
                    "steering is off, but before 1.36.2 the scheduler gives out cards whose chips are shared; turn it on");
        }
    }
}
