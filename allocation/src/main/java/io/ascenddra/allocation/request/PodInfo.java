package io.ascenddra.allocation.request;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import io.ascenddra.api.claim.Claims;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodAffinityTerm;
import io.fabric8.kubernetes.api.model.PodAntiAffinity;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of any pod that has not ended, to decide what it occupies and whether it can be evicted.
 *
 * @param node null until it is bound
 * @param started when its node took it, or else its creation
 * @param deletion when its grace period ends, once it is being deleted
 * @param requests what it takes from its node, in thousandths of each unit
 * @param gang the namespace and the name of the pods that work only together with it
 * @param controller the UID of the object that made it
 * @param claims the names of its ResourceClaims
 * @param nodes {@link NodeConstraints#NONE} if it cannot be asking for a device
 */
public record PodInfo(
        PodRef ref,
        @Nullable String node,
        Instant created,
        Instant started,
        @Nullable Instant deletion,
        int priority,
        Set<PodTrait> traits,
        Map<String, String> labels,
        Map<String, Long> requests,
        @Nullable String gang,
        @Nullable String controller,
        String scheduler,
        List<String> claims,
        NodeConstraints nodes,
        List<PodAffinityTerm> antiAffinity) {
    /** The annotation that names a pod's PodGroup for Volcano. */
    public static final String VOLCANO_GROUP = "scheduling.k8s.io/group-name";

    /** A pod with more is kept without its labels. Its PodDisruptionBudgets are then unknown, so it is never evicted. */
    static final int MAX_LABELS = 128;

    private static final List<String> GANG_LABELS =
            List.of("scheduling.x-k8s.io/pod-group", "leaderworkerset.sigs.k8s.io/group-key");

    /** The pods of one workload have equal labels and requests, and a cluster can have 150,000 pods. */
    private static final Interner<Map<String, String>> LABELS = Interners.newWeakInterner();

    private static final Interner<Map<String, Long>> REQUESTS = Interners.newWeakInterner();

    /** Empty if it has ended. */
    public static Optional<PodInfo> of(Pod pod) {
        if (Claims.hasEnded(pod)) {
            return Optional.empty();
        }
        ObjectMeta metadata = pod.getMetadata();
        PodSpec spec = pod.getSpec();
        PodStatus status = requireNonNullElse(pod.getStatus(), new PodStatus());
        Optional<PendingPod> withDevices = PendingPod.of(pod);
        Instant created = instant(metadata.getCreationTimestamp()).orElse(Instant.EPOCH);
        return Optional.of(new PodInfo(
                new PodRef(metadata.getNamespace(), metadata.getName(), metadata.getUid()),
                Strings.emptyToNull(spec.getNodeName()),
                created,
                instant(status.getStartTime()).orElse(created),
                instant(metadata.getDeletionTimestamp()).orElse(null),
                requireNonNullElse(spec.getPriority(), 0),
                PodTrait.of(pod, status),
                metadata.getLabels().size() > MAX_LABELS ? Map.of() : LABELS.intern(Map.copyOf(metadata.getLabels())),
                REQUESTS.intern(Map.copyOf(NodeConstraints.requestsOf(spec))),
                gangOf(pod).map(name -> metadata.getNamespace() + "/" + name).orElse(null),
                controllerOf(pod).map(OwnerReference::getUid).orElse(null),
                requireNonNullElse(spec.getSchedulerName(), PendingPod.DEFAULT_SCHEDULER)
                        .intern(),
                withDevices.map(PendingPod::claims).orElse(List.of()),
                withDevices.map(PendingPod::nodes).orElse(NodeConstraints.NONE),
                withDevices
                        .map(found -> spec.getAffinity())
                        .map(Affinity::getPodAntiAffinity)
                        .map(PodAntiAffinity::getRequiredDuringSchedulingIgnoredDuringExecution)
                        .orElse(List.of())));
    }

    public boolean is(PodTrait trait) {
        return traits.contains(trait);
    }

    public boolean isWaiting() {
        return node == null && deletion == null;
    }

    /** A device is asked for by a claim or by an extended resource, whose name has a domain. */
    public boolean mayNeedDevices() {
        return !claims.isEmpty() || requests.keySet().stream().anyMatch(name -> name.contains("/"));
    }

    public boolean mayMoveTo(String other) {
        return !is(PodTrait.TIED_TO_NODE) || other.equals(node);
    }

    /** Whether a term of this pod's anti-affinity selects the other. A namespace selector counts as every namespace. */
    public boolean avoids(PodAffinityTerm term, PodInfo other) {
        List<String> namespaces = term.getNamespaces().isEmpty() ? List.of(ref.namespace()) : term.getNamespaces();
        return !other.ref.equals(ref)
                && (term.getNamespaceSelector() != null || namespaces.contains(other.ref.namespace()))
                && LabelSelectors.matches(term.getLabelSelector(), other.labels);
    }

    static Optional<OwnerReference> controllerOf(Pod pod) {
        return pod.getMetadata().getOwnerReferences().stream()
                .filter(owner -> Boolean.TRUE.equals(owner.getController()))
                .findFirst();
    }

    private static Optional<String> gangOf(Pod pod) {
        ObjectMeta metadata = pod.getMetadata();
        return Optional.ofNullable(pod.getSpec().getSchedulingGroup())
                .map(group -> group.getPodGroupName())
                .or(() -> Optional.ofNullable(metadata.getAnnotations().get(VOLCANO_GROUP)))
                .or(() -> GANG_LABELS.stream()
                        .flatMap(label -> Stream.ofNullable(metadata.getLabels().get(label)))
                        .findFirst())
                .map(name -> Ascii.truncate(name, 253, ""));
    }

    private static Optional<Instant> instant(@Nullable String time) {
        return Optional.ofNullable(time).map(Instant::parse);
    }
}
