package io.ascenddra.test.cluster;

import static io.ascenddra.test.cluster.Cluster.eventually;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.awaitility.core.ConditionFactory;

/** Schedules pods on {@link FakeNodes}, and returns their nodes and devices. */
public record Placements(KubernetesClient client, String namespace, String scheduler) {
    /** Uses the cluster's default scheduler, which has no extender. */
    public Placements(Namespace test) {
        this(test.cluster().client(), test.name(), "default-scheduler");
    }

    public void submit(String name, String template, Map<String, String> annotations) {
        Pod pod = FakeNodes.pod(name, template);
        pod.getMetadata().setAnnotations(annotations);
        submit(pod);
    }

    public void submit(Pod pod) {
        pod.getSpec().setSchedulerName(scheduler);
        client.resource(pod).inNamespace(namespace).create();
    }

    /** Submits a pod, and returns its node. */
    public String place(String name, String template) {
        submit(name, template, Map.of());
        return nodeOf(name);
    }

    public String nodeOf(String pod) {
        return bound(pod).getSpec().getNodeName();
    }

    /** Of its first claim, as {@code node/device}. */
    public List<String> devicesOf(String name) {
        Pod pod = bound(name);
        ResourceClaim claim = client.resources(ResourceClaim.class)
                .inNamespace(namespace)
                .withName(pod.getStatus().getResourceClaimStatuses().get(0).getResourceClaimName())
                .require();
        return claim.getStatus().getAllocation().getDevices().getResults().stream()
                .map(result -> pod.getSpec().getNodeName() + "/" + result.getDevice())
                .toList();
    }

    /** Waits until the scheduler has first tried to allocate the pod's devices. */
    public boolean isPlaceable(String pod) {
        return await(
                                pod,
                                found -> isBound(found)
                                        || found.getStatus().getConditions().stream()
                                                .anyMatch(condition -> String.valueOf(condition.getMessage())
                                                        .matches(".*(cannot allocate|timed out).*")))
                        .getSpec()
                        .getNodeName()
                != null;
    }

    /** From then on the pod is in the scheduler's queue. */
    public void awaitClaimOf(String pod) {
        await(pod, found -> !found.getStatus().getResourceClaimStatuses().isEmpty());
    }

    /** Returns once its devices are free. */
    public void remove(String name) {
        Pod pod = client.pods().inNamespace(namespace).withName(name).require();
        client.resource(pod).delete();
        pod.getStatus()
                .getResourceClaimStatuses()
                .forEach(claim -> often().until(() -> client.resources(ResourceClaim.class)
                                .inNamespace(namespace)
                                .withName(claim.getResourceClaimName())
                                .get()
                        == null));
    }

    /** Returns once their claims are deleted too. */
    public void clear() {
        client.pods().inNamespace(namespace).delete();
        eventually()
                .until(() -> client.resources(ResourceClaim.class)
                        .inNamespace(namespace)
                        .list()
                        .getItems()
                        .isEmpty());
    }

    private Pod bound(String pod) {
        return await(pod, Placements::isBound);
    }

    private Pod await(String pod, Predicate<Pod> condition) {
        return often().until(
                        () -> client.pods().inNamespace(namespace).withName(pod).require(), condition);
    }

    private static boolean isBound(Pod pod) {
        return pod.getSpec().getNodeName() != null;
    }

    private static ConditionFactory often() {
        return eventually().pollInterval(Duration.ofMillis(20));
    }
}
