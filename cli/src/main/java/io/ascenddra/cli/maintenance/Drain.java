package io.ascenddra.cli.maintenance;

import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.KubectlFlags;
import io.ascenddra.cli.cluster.Response;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "drain", description = "Cordons chips, evicts their pods, and waits until the chips are released.")
public final class Drain implements Runnable {
    private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(5);

    private final Cluster cluster;

    /** The UIDs of the pods that each claim had when one of them was first evicted. */
    private final Map<String, Set<String>> podsAtEviction = new HashMap<>();

    private Set<String> remainingClaims = Set.of();

    @Mixin
    private final TargetNode node;

    @Mixin
    private final ChipList chips = new ChipList();

    @Mixin
    private final CordonReason reason = new CordonReason();

    @Mixin
    private final DrainRules rules = new DrainRules();

    @Option(names = "--grace-period", paramLabel = "SECONDS", description = "For each pod to end (default: its own).")
    private int gracePeriod = -1;

    @Option(names = "--timeout", paramLabel = "DURATION", description = "When to give up, such as 5m (default: never).")
    private String timeout = "0";

    public Drain(Cluster cluster) {
        this.cluster = cluster;
        node = new TargetNode(cluster);
    }

    @Override
    public void run() {
        Polling polling = new Polling(KubectlFlags.duration("--timeout", timeout), LONGEST_INTERVAL);
        reason.cordon(node, chips.get());
        if (!polling.until(this::evictAll)) {
            throw new RefusedException(
                    "after %s the chips are still used by the claims %s. They stay cordoned; run the drain again to continue"
                            .formatted(timeout, remainingClaims));
        }
        chips.get().forEach(chip -> node.say("node/%s chip %d drained".formatted(node.name(), chip)));
    }

    /** Returns whether the chips are free. It reads afresh, because a pod may have been scheduled just before the cordon. */
    private boolean evictAll() {
        ChipUsers users = ChipUsers.read(cluster, node, chips.get());
        remainingClaims = users.allClaims();
        List<Pod> running = new ArrayList<>();
        for (Pod pod : users.pods()) {
            if (rules.ignores(pod)) {
                node.warn("ignoring pod %s, which belongs to a DaemonSet".formatted(Claims.key(pod)));
                remainingClaims.removeAll(users.claimsOf(pod));
            } else if (pod.getMetadata().getDeletionTimestamp() == null) {
                running.add(pod);
            }
        }
        rules.requireEvictable(running);
        running.forEach(pod -> refuseIfReplacement(pod, users));
        running.forEach(pod -> evict(pod, users));
        if (running.isEmpty() && !node.isDryRun()) {
            remainingClaims.forEach(claim -> node.say("waiting for claim %s to be released".formatted(claim)));
        }
        return node.isDryRun()
                || (remainingClaims.isEmpty() && users.pods().stream().allMatch(rules::ignores));
    }

    /** A cordon does not keep a new pod from a claim that is already allocated, so evicting such pods would never end. */
    private void refuseIfReplacement(Pod pod, ChipUsers users) {
        for (String claim : users.claimsOf(pod)) {
            Set<String> known = podsAtEviction.get(claim);
            if (known != null && !known.contains(pod.getMetadata().getUid())) {
                throw new RefusedException(
                        "the new pod %s uses claim %s, which keeps its chip while any pod has it; scale its workload to 0, drain again, and scale it back"
                                .formatted(Claims.key(pod), claim));
            }
        }
    }

    private void evict(Pod pod, ChipUsers users) {
        node.say("evicting pod " + Claims.key(pod));
        if (node.isDryRun()) {
            return;
        }
        Response response = cluster.evict(pod, gracePeriod);
        if (response.isThrottled()) {
            node.warn("cannot evict pod %s yet, will retry: %s".formatted(Claims.key(pod), response.message()));
        } else if (!response.isNotFound() && response.status() != HTTP_CONFLICT) {
            response.orRefuse();
            for (String claim : users.claimsOf(pod)) {
                podsAtEviction.computeIfAbsent(
                        claim,
                        key -> users.pods().stream()
                                .map(other -> other.getMetadata().getUid())
                                .collect(toSet()));
            }
        }
    }
}
