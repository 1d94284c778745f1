package io.ascenddra.cli.bundle;

import static io.ascenddra.cli.output.Credentials.MARK;

import io.ascenddra.api.Driver;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Removes what may hold a credential. Where users write freely it keeps only known fields, so a new field is left out. */
final class Redaction {
    private static final Pattern NPU_ANNOTATION = Pattern.compile("([^/]*[.])?(ascend-dra[.]io|huawei[.]com|hami[.]io"
            + "|volcano[.]sh|scheduling[.]k8s[.]io|resource[.]kubernetes[.]io|meta[.]helm[.]sh)/.*");

    /** The messages of other Events can quote a probe's or a hook's command and output. */
    private static final Pattern NPU_EVENT = Pattern.compile("Npu.*|.*Schedul.*|.*Resource.*|Preempted|.*Evict.*");

    private static final Set<String> POD_FIELDS = Set.of(
            "activeDeadlineSeconds",
            "affinity",
            "containers",
            "hostIPC",
            "hostNetwork",
            "hostPID",
            "hostUsers",
            "initContainers",
            "nodeName",
            "nodeSelector",
            "preemptionPolicy",
            "priority",
            "priorityClassName",
            "resourceClaims",
            "resources",
            "restartPolicy",
            "runtimeClassName",
            "schedulerName",
            "schedulingGates",
            "securityContext",
            "serviceAccountName",
            "terminationGracePeriodSeconds",
            "tolerations",
            "topologySpreadConstraints",
            "volumes");
    private static final Set<String> CONTAINER_FIELDS =
            Set.of("env", "image", "name", "resources", "restartPolicy", "securityContext", "volumeMounts");

    private Redaction() {}

    /** For any object. Changes it in place, as the methods below do. */
    static void ofObject(JsonNode object) {
        for (JsonNode metadata : object.findValues("metadata")) {
            if (metadata instanceof ObjectNode fields) {
                fields.remove("managedFields");
            }
            if (metadata.path("annotations") instanceof ObjectNode annotations) {
                List.copyOf(annotations.propertyNames()).stream()
                        .filter(key -> !NPU_ANNOTATION.matcher(key).matches())
                        .forEach(key -> annotations.put(key, MARK));
            }
        }
        object.findParents("containers").forEach(Redaction::ofPodSpec);
        for (JsonNode entry : object.findParents("driver")) {
            if (!entry.path("driver").asString("").equals(Driver.NAME)) {
                replace(entry, "parameters");
                replace(entry, "data");
            }
        }
    }

    /** The message of a container's state can be the end of its log, or quote its command. */
    static void ofTenantsPod(JsonNode pod) {
        for (String state : List.of("terminated", "waiting")) {
            pod.path("status").findValues(state).forEach(found -> replace(found, "message"));
        }
    }

    static void ofTenantsEvent(JsonNode event) {
        if (!NPU_EVENT.matcher(event.path("reason").asString("")).matches()) {
            replace(event, "message");
        }
    }

    private static void ofPodSpec(JsonNode spec) {
        retain(spec, POD_FIELDS);
        spec.path("volumes").forEach(volume -> retain(volume, Set.of("name", "hostPath")));
        for (String list : List.of("initContainers", "containers")) {
            for (JsonNode container : spec.path(list)) {
                retain(container, CONTAINER_FIELDS);
                container.path("env").forEach(variable -> retain(variable, Set.of("name")));
            }
        }
    }

    private static void retain(JsonNode node, Set<String> fields) {
        if (node instanceof ObjectNode object) {
            object.retain(fields);
        }
    }

    private static void replace(JsonNode node, String field) {
        if (node instanceof ObjectNode object && object.has(field)) {
            object.put(field, MARK);
        }
    }
}
