package io.ascenddra.translation.pod;

import io.ascenddra.translation.request.VendorRequest;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * A pod, or a workload's template for pods, with claims in place of its legacy resources.
 *
 * @param claims the claim specs of the ResourceClaimTemplates that the pod names, by template name
 * @param requests one for each container that has legacy resources
 * @param spentKeys the annotation and label keys that were translated into the claims
 */
public record Translation(
        ObjectNode pod,
        Map<String, ObjectNode> claims,
        List<VendorRequest> requests,
        OriginalRequest original,
        Set<String> spentKeys,
        List<String> warnings) {

    /** Wraps a claim spec in a ResourceClaimTemplate. */
    public static ObjectNode template(String name, ObjectNode claim) {
        ObjectNode template = JsonMapper.shared()
                .createObjectNode()
                .put("apiVersion", "resource.k8s.io/v1")
                .put("kind", "ResourceClaimTemplate");
        template.putObject("metadata").put("name", name);
        template.putObject("spec").set("spec", claim);
        return template;
    }
}
