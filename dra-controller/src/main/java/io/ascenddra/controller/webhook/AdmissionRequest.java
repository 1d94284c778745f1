package io.ascenddra.controller.webhook;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.Serialization;
import io.ascenddra.translation.pod.PodTemplates;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimSpec;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Set;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/**
 * One write that the API server asks about.
 *
 * @param uid of this call, not of the object
 * @param operation {@code CREATE} or {@code UPDATE}
 * @param dryRun if so, the answer must leave no trace
 * @param oldObject null or missing, as a JSON node, on a create
 */
public record AdmissionRequest(
        String uid,
        String operation,
        String kind,
        String namespace,
        boolean dryRun,
        JsonNode object,
        JsonNode oldObject,
        JsonNode userInfo) {
    private static final KubernetesSerialization JSON = Serialization.create();
    private static final Set<String> CLAIM_CONTROLLER = Set.of(
            "system:kube-scheduler",
            "system:kube-controller-manager",
            "system:serviceaccount:kube-system:resource-claim-controller");

    /** Whether it comes from a part of Kubernetes that creates pods' claims, or from someone who could act as that. */
    public boolean isByClaimController() {
        return CLAIM_CONTROLLER.contains(userInfo.path("username").asString(""))
                || userInfo.path("groups")
                        .valueStream()
                        .anyMatch(group -> group.asString("").equals("system:masters"));
    }

    boolean isUpdate() {
        return operation.equals("UPDATE");
    }

    /** Passes on the pod, or each pod template of a workload that is new or has changed. A refusal names the template. */
    void forEachChangedPod(Consumer<JsonNode> check) {
        PodTemplates.in(object).forEach((pointer, pod) -> {
            try {
                if (!pod.equals(oldObject.at(pointer))) {
                    check.accept(pod);
                }
            } catch (RefusedException e) {
                throw pointer.isEmpty() ? e : e.in(PodTemplates.field(pointer));
            }
        });
    }

    <T> T objectAs(Class<T> type) {
        return convert(object, type);
    }

    static <T> T convert(JsonNode part, Class<T> type) {
        return JSON.convertValue(part, type);
    }

    /** The spec of the ResourceClaim, or of the claims of the ResourceClaimTemplate, that is being written. */
    ResourceClaimSpec claimSpec() {
        JsonNode spec = object.at(kind.equals("ResourceClaim") ? "/spec" : "/spec/spec");
        return spec.isObject() ? JSON.convertValue(spec, ResourceClaimSpec.class) : new ResourceClaimSpec();
    }

    static AdmissionRequest of(JsonNode admissionReview) {
        JsonNode request = admissionReview.path("request");
        if (!request.path("uid").isString() || !request.path("object").isObject()) {
            throw new RefusedException("it has no request.uid or no request.object; send an AdmissionReview");
        }
        return new AdmissionRequest(
                request.path("uid").asString(),
                request.path("operation").asString(""),
                request.at("/kind/kind").asString(""),
                request.path("namespace").asString(""),
                request.path("dryRun").asBoolean(false),
                request.path("object"),
                request.path("oldObject"),
                request.path("userInfo"));
    }
}
