package io.ascenddra.controller.status;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.api.Driver;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.DeviceDetails;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.controller.cache.ClaimCache;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.daemon.ApiObjects;
import io.ascenddra.daemon.ControlLoop;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fills in each claim's {@code status.devices} from its node's report. The plugin does not, because the right to write a
 * claim's status cannot be limited to one node before Kubernetes 1.36.
 */
public final class DeviceStatusWriter {
    private static final Logger LOG = LoggerFactory.getLogger(DeviceStatusWriter.class);

    private static final Duration PERIOD = Duration.ofSeconds(1);

    private final KubernetesClient client;
    private final ClaimCache claims;
    private volatile List<NodeDevices> nodes = List.of();
    /** An API server with the feature gate off drops the field, so each preparation is written only once. */
    private Set<List<PreparedDevice>> written = Set.of();

    DeviceStatusWriter(KubernetesClient client, ClaimCache claims) {
        this.client = client;
        this.claims = claims;
    }

    public static DeviceStatusWriter start(KubernetesClient client, ClaimCache claims) {
        DeviceStatusWriter writer = new DeviceStatusWriter(client, claims);
        ControlLoop loop = new ControlLoop("device-status");
        loop.start(PERIOD, () -> writer.reconcile(loop::reportProgress));
        return writer;
    }

    public void observe(ClusterSnapshot snapshot) {
        nodes = snapshot.nodes();
    }

    void reconcile(Runnable onProgress) {
        Set<List<PreparedDevice>> done = new HashSet<>();
        for (NodeDevices node : nodes) {
            node.state().report().prepared().stream()
                    .collect(groupingBy(PreparedDevice::claim))
                    .forEach((key, prepared) -> {
                        String[] name = key.split("/", 2);
                        boolean isDue = name.length == 2
                                && claims.get(name[0], name[1])
                                        .filter(claim -> claim.node().equals(Optional.of(node.name())))
                                        .map(NpuClaim::allocation)
                                        .filter(allocation -> !allocation.described())
                                        .isPresent();
                        if (isDue && (written.contains(prepared) || write(name[0], name[1], prepared, node))) {
                            done.add(prepared);
                        }
                    });
            onProgress.run();
        }
        written = done;
    }

    /** False if the claim has changed meanwhile. A failure that would repeat for every claim is thrown, so the loop backs off. */
    private boolean write(String namespace, String name, List<PreparedDevice> prepared, NodeDevices node) {
        try {
            ResourceClaim claim = client.resources(ResourceClaim.class)
                    .inNamespace(namespace)
                    .withName(name)
                    .get();
            List<Map<String, Object>> entries = claim == null ? List.of() : entries(claim, prepared, node);
            if (claim != null && !entries.isEmpty() && !Claims.isDescribed(claim)) {
                client.resource(claim)
                        .subresource("status")
                        .patch(
                                PatchContext.of(PatchType.JSON),
                                client.getKubernetesSerialization().asJson(patch(claim, entries)));
            }
            return true;
        } catch (KubernetesClientException e) {
            if (e.getCode() == ApiObjects.INVALID) {
                LOG.warn(
                        "the API server refuses the status.devices of claim {}/{}: {}",
                        namespace,
                        name,
                        e.getMessage());
                return true;
            }
            if (e.getCode() == HttpURLConnection.HTTP_CONFLICT || e.getCode() == HttpURLConnection.HTTP_NOT_FOUND) {
                return false;
            }
            throw e;
        }
    }

    /** Appends, so that other drivers' entries stay. */
    private static List<Map<String, Object>> patch(ResourceClaim claim, List<Map<String, Object>> entries) {
        List<Map<String, Object>> steps = new ArrayList<>();
        steps.add(Map.of(
                "op",
                "replace",
                "path",
                "/metadata/resourceVersion",
                "value",
                claim.getMetadata().getResourceVersion()));
        if (claim.getStatus().getDevices().isEmpty()) {
            steps.add(Map.of("op", "add", "path", "/status/devices", "value", List.of()));
        }
        entries.forEach(entry -> steps.add(Map.of("op", "add", "path", "/status/devices/-", "value", entry)));
        return steps;
    }

    /** None if the report is of another allocation. It lists a claim's devices in order, without those for admin access. */
    static List<Map<String, Object>> entries(ResourceClaim claim, List<PreparedDevice> reported, NodeDevices node) {
        List<PreparedDevice> prepared = reported.stream()
                .filter(device -> device.claimUid().equals(claim.getMetadata().getUid()))
                .toList();
        List<DeviceRequestAllocationResult> results = Claims.results(claim).stream()
                .filter(result -> !Claims.isAdminAccess(result))
                .toList();
        if (!Lists.transform(results, DeviceRequestAllocationResult::getDevice)
                .equals(Lists.transform(prepared, PreparedDevice::device))) {
            return List.of();
        }
        return Streams.zip(results.stream(), prepared.stream(), (result, device) -> {
                    Map<String, Object> entry = new TreeMap<>(
                            Map.of("driver", Driver.NAME, "pool", result.getPool(), "device", result.getDevice()));
                    Optional.ofNullable(result.getShareID()).ifPresent(id -> entry.put("shareID", id));
                    DeviceName.parse(device.device())
                            .flatMap(parsed -> node.held().chip(parsed.chip()))
                            .ifPresent(chip -> entry.put("data", DeviceDetails.of(device, chip)));
                    return entry;
                })
                .toList();
    }
}
