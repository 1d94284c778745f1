package io.ascenddra.controller.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.Digest;
import io.ascenddra.api.Driver;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.controller.layout.ChipLayout;
import io.ascenddra.controller.offers.Site;
import io.ascenddra.controller.snapshot.Allocation;
import io.ascenddra.controller.snapshot.PodRef;
import io.ascenddra.controller.snapshot.Snapshot;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells each pod that wants less than a card what the API server does not: that its sizes may have been dropped. */
public final class FixedLayoutNotices {
    private static final Logger LOG = LoggerFactory.getLogger(FixedLayoutNotices.class);
    private static final String CAUSE =
            "This cluster has DRAConsumableCapacity or DRAPartitionableDevices off, so NPUs "
                    + "have the fixed layout, and capacity.requests is dropped or only filters. ";

    private final KubernetesClient client;
    private Set<Notice> sent = Set.of();

    private record Notice(PodRef pod, String text) {}

    public FixedLayoutNotices(KubernetesClient client) {
        this.client = client;
    }

    public void send(Snapshot snapshot, Collection<Site> sites) {
        Stream<Notice> waiting = snapshot.waiting().stream()
                .filter(pod -> pod.unschedulable() && !pod.wants().contains(DeviceType.CARD))
                .map(pod -> new Notice(
                        pod.ref(), "Shares and vNPUs exist only on the chips in the driver's settings.fixedChips."));
        Stream<Notice> placed = sites.stream()
                .flatMap(site ->
                        site.node().allocations().stream().flatMap(allocation -> notice(allocation, site).stream()));
        sent = Stream.concat(waiting, placed)
                .filter(notice -> sent.contains(notice) || create(notice))
                .collect(toSet());
    }

    private static Optional<Notice> notice(Allocation allocation, Site site) {
        PodRef pod = allocation.pod();
        if (pod == null || allocation.device() instanceof DeviceName.Card) {
            return Optional.empty();
        }
        String size = site.layout()
                .chip(allocation.device().chip())
                .flatMap(ChipLayout::fixedQuota)
                .map(quota -> ", with " + quota.cores() + " cores and " + quota.memory())
                .orElse("");
        return Optional.of(new Notice(
                pod,
                "The pod got %s%s. Choose a size with a CEL selector on device.capacity."
                        .formatted(allocation.device(), size)));
    }

    /** The name comes from the content, so that a new leader repeats nothing. Returns whether to leave it at that. */
    private boolean create(Notice notice) {
        PodRef pod = notice.pod();
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        Event event = new EventBuilder()
                .withNewMetadata()
                .withNamespace(pod.namespace())
                .withName(pod.uid() + "." + Digest.of(notice.text().getBytes(UTF_8)))
                .endMetadata()
                .withNewInvolvedObject()
                .withApiVersion("v1")
                .withKind("Pod")
                .withNamespace(pod.namespace())
                .withName(pod.name())
                .withUid(pod.uid())
                .endInvolvedObject()
                .withNewSource()
                .withComponent(Driver.NAME)
                .endSource()
                .withType("Warning")
                .withReason("FixedNpuLayout")
                .withMessage(CAUSE + notice.text())
                .withFirstTimestamp(now)
                .withLastTimestamp(now)
                .withCount(1)
                .build();
        try {
            client.resource(event).create();
            return true;
        } catch (KubernetesClientException e) {
            if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
                LOG.warn("cannot send an Event to pod {}/{}: {}", pod.namespace(), pod.name(), e.getMessage());
            }
            return e.getCode() / 100 == 4;
        }
    }
}
