package io.ascenddra.allocation.request;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.ascenddra.api.Driver;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a pod's spec, labels and status say about evicting it, or about evicting others for it. */
public enum PodTrait {
    /** Its containers are restarted whenever they end. */
    ENDLESS,
    /** A controller replaces it when it is evicted, and it has not opted out of consolidation. */
    MOVABLE,
    /** It has a volume, a host port, pod affinity or a spread constraint, any of which could rule out another node. */
    TIED_TO_NODE,
    /** Evicting it would free nothing for long, or is for Kueue to decide, or is forbidden by its annotation for Volcano. */
    NEVER_EVICTED,
    /** By its {@code preemptionPolicy}, or because Kueue or the scheduler itself preempts for it. */
    NEVER_PREEMPTS,
    /** The scheduler has refused some nodes for a cause that is not simulated here, such as a volume or a host port. */
    HAS_OTHER_OBSTACLES,
    /** It has refused no node for its devices. */
    HAS_ONLY_OTHER_OBSTACLES;

    /** With the value {@code "false"}, this annotation keeps consolidation from moving a pod. */
    public static final String CONSOLIDATE = Driver.NAME + "/consolidate";

    private static final String KUEUE = "kueue.x-k8s.io/";

    /** Schedulers give their causes only as text. */
    private static final Pattern OTHER_OBSTACLE =
            Pattern.compile("(?i)volume|free ports|topology spread|pod affinity|existing pods|does not exist");

    static Set<PodTrait> of(Pod pod, PodStatus status) {
        ObjectMeta metadata = pod.getMetadata();
        Optional<String> controller = PodInfo.controllerOf(pod).map(OwnerReference::getKind);
        boolean kueue = Stream.of(metadata.getLabels(), metadata.getAnnotations())
                .flatMap(keys -> keys.keySet().stream())
                .anyMatch(key -> key.startsWith(KUEUE));
        boolean endless = "Always".equals(requireNonNullElse(pod.getSpec().getRestartPolicy(), "Always"))
                && pod.getSpec().getActiveDeadlineSeconds() == null;
        String refusal = status.getConditions().stream()
                .filter(condition -> "PodScheduled".equals(condition.getType()))
                .flatMap(condition -> Stream.ofNullable(condition.getMessage()))
                .collect(joining());
        boolean obstructed = OTHER_OBSTACLE.matcher(refusal).find();
        Map<PodTrait, Boolean> traits = Map.of(
                ENDLESS,
                endless,
                MOVABLE,
                endless && controller.isPresent() && !isFalse(metadata.getAnnotations(), CONSOLIDATE),
                TIED_TO_NODE,
                isTiedToNode(pod.getSpec()),
                NEVER_EVICTED,
                kueue
                        || controller
                                .filter(Set.of("DaemonSet", "Node")::contains)
                                .isPresent()
                        || isFalse(metadata.getAnnotations(), "volcano.sh/preemptable")
                        || metadata.getLabels().size() > PodInfo.MAX_LABELS,
                NEVER_PREEMPTS,
                kueue
                        || "Never".equals(pod.getSpec().getPreemptionPolicy())
                        || !Strings.isNullOrEmpty(status.getNominatedNodeName()),
                HAS_OTHER_OBSTACLES,
                obstructed,
                HAS_ONLY_OTHER_OBSTACLES,
                obstructed && !refusal.contains("cannot allocate"));
        return Sets.immutableEnumSet(
                Maps.filterValues(traits, Boolean::booleanValue).keySet());
    }

    private static boolean isTiedToNode(PodSpec spec) {
        return spec.getVolumes().stream().anyMatch(volume -> volume.getPersistentVolumeClaim() != null)
                || Stream.concat(spec.getContainers().stream(), spec.getInitContainers().stream())
                        .flatMap(container -> container.getPorts().stream())
                        .anyMatch(port -> requireNonNullElse(port.getHostPort(), 0) > 0)
                || Optional.ofNullable(spec.getAffinity())
                        .map(Affinity::getPodAffinity)
                        .filter(affinity -> !affinity.getRequiredDuringSchedulingIgnoredDuringExecution()
                                .isEmpty())
                        .isPresent()
                || spec.getTopologySpreadConstraints().stream()
                        .anyMatch(spread -> "DoNotSchedule".equals(spread.getWhenUnsatisfiable()));
    }

    private static boolean isFalse(Map<String, String> annotations, String key) {
        return annotations.getOrDefault(key, "").strip().equalsIgnoreCase("false");
    }
}
