package io.ascenddra.controller.cache;

import io.ascenddra.allocation.device.TaintRule;
import io.ascenddra.daemon.ControlLoop;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** The DeviceTaintRules, in whichever version the cluster serves them. That changes with its release and its gates. */
final class TaintRuleCache {
    private static final Duration PERIOD = Duration.ofMinutes(1);
    private static final String GROUP = "resource.k8s.io";
    private static final String PLURAL = "devicetaintrules";

    private final KubernetesClient client;
    private final SkippedObjects skipped;
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private volatile ObjectCache<TaintRule> rules = new ObjectCache<>();
    private Optional<String> watched = Optional.empty();
    private Runnable endWatch = () -> {};

    /** Returns after the first list. */
    TaintRuleCache(KubernetesClient client, SkippedObjects skipped) {
        this.client = client;
        this.skipped = skipped;
        followServedVersion();
        new ControlLoop("taint-rules").start(PERIOD, this::followServedVersion);
    }

    void onChange(Runnable listener) {
        listeners.add(listener);
    }

    Collection<TaintRule> all() {
        return rules.values();
    }

    private void followServedVersion() {
        Optional<String> served =
                Stream.of("v1", "v1beta2", "v1alpha3").filter(this::isServed).findFirst();
        if (served.equals(watched)) {
            return;
        }
        ObjectCache<TaintRule> next = new ObjectCache<>();
        Runnable endNext = served.map(version -> next.watch(source(version), TaintRule::of, skipped))
                .orElse(() -> {});
        endWatch.run();
        endWatch = endNext;
        watched = served;
        rules = next;
        next.onChange(() -> listeners.forEach(Runnable::run));
        listeners.forEach(Runnable::run);
    }

    private boolean isServed(String version) {
        return Stream.ofNullable(client.getApiResources(GROUP + "/" + version))
                .flatMap(list -> list.getResources().stream())
                .anyMatch(resource -> PLURAL.equals(resource.getName()));
    }

    private Informable<GenericKubernetesResource> source(String version) {
        return client.genericKubernetesResources(new ResourceDefinitionContext.Builder()
                .withGroup(GROUP)
                .withVersion(version)
                .withKind("DeviceTaintRule")
                .withPlural(PLURAL)
                .withNamespaced(false)
                .build());
    }
}
