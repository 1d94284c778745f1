package io.ascenddra.controller.translation;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.Chip;
import io.ascenddra.controller.cache.ClusterCache;
import io.ascenddra.controller.cache.ObjectCache;
import io.ascenddra.controller.cache.SkippedObjects;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.translation.pod.TranslationMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The leader's work for translated pods: it annotates each with its cards, and deletes unused templates. */
public final class TranslatedPodReconciler {
    private static final Logger LOG = LoggerFactory.getLogger(TranslatedPodReconciler.class);
    private static final Duration PERIOD = Duration.ofSeconds(5);

    private final KubernetesClient client;
    private final ClusterCache cache;
    private final ClaimTemplates templates;
    private final Catalog catalog;
    private final ControlLoop loop = new ControlLoop("translated-pods");
    private final ObjectCache<LivePod> pods = new ObjectCache<>();
    private final Set<PodRef> annotated = new HashSet<>();

    /** {@code hostAddress} is null until its kubelet has seen it. */
    private record LivePod(PodRef ref, @Nullable String hostAddress, List<String> claims, List<String> templates) {}

    /** Returns after the first list. */
    public TranslatedPodReconciler(
            KubernetesClient client,
            ClusterCache cache,
            ClaimTemplates templates,
            Catalog catalog,
            SkippedObjects skipped) {
        this.catalog = catalog;
        this.client = client;
        this.cache = cache;
        this.templates = templates;
        pods.onChange(loop::signal);
        pods.watch(
                client.pods().inAnyNamespace().withLabel(TranslationMetadata.LABEL),
                TranslatedPodReconciler::live,
                skipped);
    }

    public void start() {
        loop.start(PERIOD, this::reconcile);
    }

    private void reconcile() {
        List<LivePod> live = List.copyOf(pods.values());
        annotated.retainAll(live.stream().map(LivePod::ref).collect(toSet()));
        for (LivePod pod : live) {
            if (pod.hostAddress() != null && !annotated.contains(pod.ref())) {
                annotate(pod, pod.hostAddress());
                loop.reportProgress();
            }
        }
        templates.collect(
                live.stream().flatMap(pod -> pod.templates().stream()).collect(toSet()), loop::reportProgress);
    }

    private void annotate(LivePod pod, String hostAddress) {
        PodRef ref = pod.ref();
        try {
            cardsOf(pod).ifPresent(cards -> {
                if (!cards.isEmpty()) {
                    // The UID keeps the annotations from being written to a later pod of the same name.
                    Map<String, Object> metadata = Map.of(
                            "uid",
                            ref.uid(),
                            "annotations",
                            ChipAnnotations.of(ref.name(), hostAddress, cards, catalog));
                    client.resource(new PodBuilder()
                                    .withNewMetadata()
                                    .withNamespace(ref.namespace())
                                    .withName(ref.name())
                                    .endMetadata()
                                    .build())
                            .patch(
                                    PatchContext.of(PatchType.JSON_MERGE),
                                    client.getKubernetesSerialization().asJson(Map.of("metadata", metadata)));
                }
                annotated.add(ref);
            });
        } catch (KubernetesClientException e) {
            LOG.warn("cannot annotate pod {}, and will try again: {}", ref, e.getMessage());
        }
    }

    /** Empty until the cache has all of its allocations and their chips. */
    private Optional<List<Chip>> cardsOf(LivePod pod) {
        List<Chip> cards = new ArrayList<>();
        for (String name : pod.claims()) {
            NpuClaim claim = cache.claims()
                    .get(pod.ref().namespace(), name)
                    .filter(NpuClaim::isAllocated)
                    .orElse(null);
            if (claim == null) {
                return Optional.empty();
            }
            for (AllocatedDevice allocated : claim.devices()) {
                if (allocated.device() instanceof DeviceName.Card card) {
                    Optional<Chip> chip = claim.node()
                            .flatMap(cache::node)
                            .flatMap(node -> node.held().chip(card.chip()));
                    if (chip.isEmpty()) {
                        return Optional.empty();
                    }
                    cards.add(chip.get());
                }
            }
        }
        return Optional.of(
                cards.stream().distinct().sorted(comparingInt(Chip::index)).toList());
    }

    private static Optional<LivePod> live(Pod pod) {
        if (Claims.hasEnded(pod)) {
            return Optional.empty();
        }
        ObjectMeta metadata = pod.getMetadata();
        List<PodResourceClaim> claims = pod.getSpec().getResourceClaims();
        return Optional.of(new LivePod(
                new PodRef(metadata.getNamespace(), metadata.getName(), metadata.getUid()),
                pod.getStatus().getHostIP(),
                claims.stream()
                        .flatMap(claim -> Claims.nameOf(pod, claim).stream())
                        .toList(),
                claims.stream()
                        .map(claim -> metadata.getNamespace() + "/" + claim.getResourceClaimTemplateName())
                        .toList()));
    }
}
