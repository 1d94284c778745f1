package io.ascenddra.cli.maintenance;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The flags and rules by which {@code kubectl drain} decides which pods it may evict. */
final class DrainRules {
    @Option(names = "--force", description = "Also evict pods that no controller will create again.")
    private boolean force;

    @Option(names = "--ignore-daemonsets", description = "Leave the pods of DaemonSets running.")
    private boolean ignoreDaemonSets;

    @Option(
            names = "--delete-emptydir-data",
            description = "Also evict pods with emptyDir volumes, whose data is lost.")
    private boolean deleteEmptyDirData;

    boolean ignores(Pod pod) {
        return ignoreDaemonSets && isOfDaemonSet(pod);
    }

    /** Refuses, before any pod is evicted, if one of them needs a flag that was not given. */
    void requireEvictable(List<Pod> pods) {
        List<String> problems = pods.stream()
                .flatMap(pod -> problemsOf(pod).stream().map(problem -> "pod " + Claims.key(pod) + " " + problem))
                .toList();
        if (!problems.isEmpty()) {
            throw new RefusedException("cannot drain the chips:\n" + String.join("\n", problems));
        }
    }

    private List<String> problemsOf(Pod pod) {
        if (isOfDaemonSet(pod)) {
            return List.of("belongs to a DaemonSet; add --ignore-daemonsets to leave it running");
        }
        List<String> problems = new ArrayList<>();
        if (!force && controllerOf(pod).isEmpty()) {
            problems.add("has no controller to create it again; add --force to evict it");
        }
        if (!deleteEmptyDirData
                && pod.getSpec().getVolumes().stream().anyMatch(volume -> volume.getEmptyDir() != null)) {
            problems.add("has an emptyDir volume; add --delete-emptydir-data to evict it");
        }
        return problems;
    }

    private static boolean isOfDaemonSet(Pod pod) {
        return controllerOf(pod)
                .filter(owner -> "DaemonSet".equals(owner.getKind()))
                .isPresent();
    }

    private static Optional<OwnerReference> controllerOf(Pod pod) {
        return pod.getMetadata().getOwnerReferences().stream()
                .filter(owner -> Boolean.TRUE.equals(owner.getController()))
                .findFirst();
    }
}
