package io.ascenddra.plugin.claims;

import io.fabric8.kubernetes.api.model.Pod;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a claim's pod while the claim itself is being read, if the claim's name gives it away. The two requests are
 * over half of a prepare. A wrong guess costs one more, which nothing waits for.
 */
final class LikelyPod {
    /** A claim from a template is named for its pod, the pod's name for it, and five random characters. */
    private static final Pattern GENERATED = Pattern.compile("(.+)-[^-]+-[a-z0-9]{5}");

    private static final Executor READERS = Executors.newCachedThreadPool(new DefaultThreadFactory("pod-reader", true));

    private final ClaimSource claimSource;
    private final String namespace;
    private final String guess;
    private final CompletableFuture<Optional<Pod>> answer;

    LikelyPod(ClaimSource claimSource, String namespace, String claim) {
        this.claimSource = claimSource;
        this.namespace = namespace;
        Matcher parts = GENERATED.matcher(claim);
        guess = parts.matches() ? parts.group(1) : "";
        answer = guess.isEmpty()
                ? CompletableFuture.completedFuture(Optional.empty())
                : CompletableFuture.supplyAsync(() -> claimSource.pod(namespace, guess), READERS)
                        .exceptionally(failure -> Optional.empty());
    }

    /** The pod of that name, whether or not it was the guess. */
    Optional<Pod> orRead(String name) {
        return (name.equals(guess) ? answer.join() : Optional.<Pod>empty()).or(() -> claimSource.pod(namespace, name));
    }
}
