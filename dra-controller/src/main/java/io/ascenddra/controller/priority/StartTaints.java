package io.ascenddra.controller.priority;

import com.google.common.collect.Lists;
import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.daemon.ApiObjects;
import io.ascenddra.daemon.Informers;
import io.ascenddra.daemon.Pages;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.Toleration;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets only a reservation's own pod take its chips. The pod gets a toleration and the node a taint, and the chips become
 * allocatable once the taint is there. It is removed after the slices have withheld what is still reserved.
 */
public final class StartTaints {
    private static final Logger LOG = LoggerFactory.getLogger(StartTaints.class);

    private final KubernetesClient client;
    private Set<PodRef> tolerating = Set.of();

    public StartTaints(KubernetesClient client) {
        this.client = client;
    }

    /** A write that fails is tried again at the next call, until its reservation is abandoned. */
    void apply(List<ChipReservation> planned, Function<PodRef, List<PodRef>> startingWith, ClusterSnapshot published) {
        Map<String, Taint> wanted = new HashMap<>();
        planned.stream()
                .filter(one -> one.taintsNode() && one.phase() != ChipReservation.Phase.STARTING)
                .forEach(evicting -> wanted.putIfAbsent(evicting.node(), evicting.taint()));
        Set<PodRef> ready = new HashSet<>();
        for (ChipReservation reservation : starting(planned)) {
            List<PodRef> pods = Lists.asList(
                    reservation.pod(), startingWith.apply(reservation.pod()).toArray(PodRef[]::new));
            if (pods.stream()
                    .allMatch(pod -> tolerating.contains(pod)
                            || ready.contains(pod)
                            || attempt("pod " + pod, () -> tolerate(pod, reservation.group())))) {
                ready.addAll(pods);
                wanted.put(reservation.node(), reservation.taint());
            }
        }
        tolerating = ready;
        for (NodeDevices node : published.nodes()) {
            Optional<Taint> current =
                    node.state().taints().stream().filter(StartTaints::isOurs).findFirst();
            Optional<Taint> next = Optional.ofNullable(wanted.get(node.name()));
            boolean inUse = starting(published.reservations()).stream()
                    .anyMatch(old -> old.node().equals(node.name()) && current.equals(Optional.of(old.taint())));
            if (!current.equals(next) && !inUse) {
                attempt(
                        "node " + node.name(),
                        () -> set(client.nodes().withName(node.name()).get(), next));
            }
        }
    }

    /** For an uninstall, after which nothing else would. */
    public void removeAll() {
        Pages.forEach(client.nodes(), Informers.PAGE, node -> set(node, Optional.empty()));
    }

    private static List<ChipReservation> starting(List<ChipReservation> reservations) {
        return reservations.stream()
                .filter(one -> one.phase() == ChipReservation.Phase.STARTING)
                .toList();
    }

    private void tolerate(PodRef ref, String group) {
        Pod pod = ApiObjects.require(client.pods().inNamespace(ref.namespace()).withName(ref.name()), "pod " + ref);
        Toleration toleration = new Toleration("NoSchedule", ChipReservation.TAINT, "Equal", null, group);
        List<Toleration> tolerations = new ArrayList<>(pod.getSpec().getTolerations());
        if (!tolerations.contains(toleration)) {
            tolerations.add(toleration);
            patch(pod, Map.of("tolerations", tolerations));
        }
    }

    private void set(@Nullable Node node, Optional<Taint> taint) {
        if (node != null && node.getSpec() != null) {
            List<Taint> taints = Stream.concat(
                            node.getSpec().getTaints().stream().filter(other -> !isOurs(other)), taint.stream())
                    .toList();
            if (!taints.equals(node.getSpec().getTaints())) {
                patch(node, Map.of("taints", taints));
            }
        }
    }

    /** Both lists are replaced whole, so the patch names the version that it was made from. */
    private void patch(HasMetadata object, Map<String, Object> spec) {
        Map<String, Object> patch = Map.of(
                "metadata", Map.of("resourceVersion", object.getMetadata().getResourceVersion()), "spec", spec);
        client.resource(object)
                .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        client.getKubernetesSerialization().asJson(patch));
    }

    private static boolean attempt(String object, Runnable write) {
        try {
            write.run();
            return true;
        } catch (KubernetesClientException e) {
            LOG.warn("cannot update {} for a reservation, and will try again: {}", object, e.getMessage());
            return false;
        }
    }

    private static boolean isOurs(Taint taint) {
        return ChipReservation.TAINT.equals(taint.getKey());
    }
}
