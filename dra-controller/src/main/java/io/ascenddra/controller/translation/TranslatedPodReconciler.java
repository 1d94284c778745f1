package io.ascenddra.controller.translation;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.Informers;
import io.ascenddra.daemon.Stored;
import io.ascenddra.translation.pod.TranslationMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The leader's work for translated pods: telling each which cards it got, and collecting unused templates. */
public final class TranslatedPodReconciler {
    private static final Logger LOG = LoggerFactory.getLogger(TranslatedPodReconciler.class);
    private static final Duration PERIOD = Duration.ofSeconds(5);

    private final KubernetesClient client;
    private final ClaimTemplates templates;
    private final SharedIndexInformer<Pod> pods;
    private final Set<String> told = new HashSet<>();

    private TranslatedPodReconciler(KubernetesClient client, ClaimTemplates templates, ControlLoop wakeup) {
        this.client = client;
        this.templates = templates;
        pods = Informers.start(
                client.pods().inAnyNamespace().withLabel(TranslationMetadata.LABEL), (pod, gone) -> wakeup.signal());
    }

    public static void serve(KubernetesClient client) {
        ControlLoop wakeup = new ControlLoop("translated-pods");
        wakeup.start(PERIOD, new TranslatedPodReconciler(client, new ClaimTemplates(client), wakeup)::round);
    }

    private void round() {
        List<Pod> live = pods.getStore().list().stream()
                .filter(pod -> !Set.of("Succeeded", "Failed")
                        .contains(requireNonNullElse(pod.getStatus().getPhase(), "")))
                .toList();
        told.retainAll(live.stream().map(pod -> pod.getMetadata().getUid()).collect(toSet()));
        live.stream()
                .filter(pod -> pod.getStatus().getHostIP() != null
                        && !told.contains(pod.getMetadata().getUid()))
                .forEach(this::tell);
        templates.collect(live.stream()
                .flatMap(pod -> pod.getSpec().getResourceClaims().stream()
                        .map(claim -> pod.getMetadata().getNamespace() + "/" + claim.getResourceClaimTemplateName()))
                .collect(toSet()));
    }

    private void tell(Pod pod) {
        try {
            List<Chip> cards = cardsOf(pod);
            if (!cards.isEmpty()) {
                Map<String, String> annotations = ChipAnnotations.of(
                        pod.getMetadata().getName(), pod.getStatus().getHostIP(), cards);
                // The UID keeps them off a later pod of the same name.
                Map<String, Object> metadata = Map.of("uid", pod.getMetadata().getUid(), "annotations", annotations);
                client.resource(pod)
                        .patch(
                                PatchContext.of(PatchType.JSON_MERGE),
                                client.getKubernetesSerialization().asJson(Map.of("metadata", metadata)));
            }
            told.add(pod.getMetadata().getUid());
        } catch (KubernetesClientException e) {
            LOG.warn("cannot annotate pod {}, and will try again: {}", Claims.key(pod), e.getMessage());
        }
    }

    private List<Chip> cardsOf(Pod pod) {
        Set<String> devices = pod.getSpec().getResourceClaims().stream()
                .flatMap(claim -> Claims.nameOf(pod, claim).stream())
                .map(name -> Stored.require(
                        client.resources(ResourceClaim.class)
                                .inNamespace(pod.getMetadata().getNamespace())
                                .withName(name),
                        "its claim"))
                .flatMap(claim -> Claims.results(claim).stream())
                .map(DeviceRequestAllocationResult::getDevice)
                .filter(device -> DeviceName.parse(device).orElse(null) instanceof DeviceName.Card)
                .collect(toSet());
        if (devices.isEmpty()) {
            return List.of();
        }
        return Stored.require(
                        client.resources(NpuNode.class).withName(pod.getSpec().getNodeName()), "its NpuNode")
                .getStatus()
                .chips()
                .stream()
                .filter(chip -> devices.contains(new DeviceName.Card(chip.index()).toString()))
                .toList();
    }
}
