package io.ascenddra.translation.pod;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.Driver;
import io.ascenddra.api.settings.Legacy;
import io.ascenddra.translation.vendor.ResourceNames;
import io.ascenddra.translation.vendor.VendorAnnotations;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The label and the annotation that admission adds to a translated pod, from which the translation can be undone. A pod
 * from a Volcano Job, a backup or a copy may already have them. It is undone and translated again, because its
 * templates may have been deleted and because quotas must not trust an annotation that a user wrote.
 */
public final class TranslationMetadata {
    /** Set on translated pods and on their ResourceClaimTemplates. */
    public static final String LABEL = Driver.NAME + "/translated";

    public static final String TEMPLATE_PREFIX = "ascend-dra-";

    private static final List<String> TRANSLATED_FIELDS =
            List.of("resourceClaims", "schedulerName", "runtimeClassName", "overhead");

    private TranslationMetadata() {}

    public static ObjectNode marked(Translation translation) {
        ObjectNode pod = translation.pod().deepCopy();
        ObjectNode metadata = pod.withObjectProperty("metadata");
        metadata.withObjectProperty("annotations")
                .put(OriginalRequest.ANNOTATION, translation.original().text());
        metadata.withObjectProperty("labels").put(LABEL, "true");
        return pod;
    }

    public static Optional<OriginalRequest> recordOf(JsonNode pod) {
        return OriginalRequest.of(VendorAnnotations.text(pod.at("/metadata/annotations")));
    }

    public static boolean isOurs(JsonNode podClaim) {
        return podClaim.path("resourceClaimTemplateName").asString("").matches(TEMPLATE_PREFIX + "[0-9a-f]{16}");
    }

    /**
     * Returns a copy of the pod with its original legacy resources. A container that already names legacy resources
     * keeps those.
     */
    public static ObjectNode undone(ObjectNode marked, Legacy legacy) {
        ObjectNode pod = marked.deepCopy();
        OriginalRequest original = recordOf(pod).orElse(null);
        if (original == null) {
            return pod;
        }
        PodStructure.check(pod);
        pod.withObject("/metadata/annotations").remove(OriginalRequest.ANNOTATION);
        pod.withObject("/metadata/labels").remove(LABEL);
        Set<String> translatedClaims = pod.at("/spec/resourceClaims")
                .valueStream()
                .filter(TranslationMetadata::isOurs)
                .map(claim -> claim.path("name").asString(""))
                .collect(toSet());
        removeNamed(pod.at("/spec/resourceClaims"), translatedClaims);
        ResourceNames names = new ResourceNames(legacy);
        for (ObjectNode container : PodTemplates.containers(pod)) {
            removeNamed(container.at("/resources/claims"), translatedClaims);
            if (Stream.of("limits", "requests")
                    .flatMap(side -> container.path("resources").path(side).propertyNames().stream())
                    .noneMatch(names::has)) {
                original.requestedBy(container.path("name").asString(""))
                        .forEach((name, amount) ->
                                container.withObject("/resources/limits").put(name, amount.toString()));
            }
        }
        return pod;
    }

    /**
     * Applying a manifest again restores its legacy resources in immutable fields. If the request is unchanged, this
     * copies the translated fields from the stored object, even if the cluster's hardware has changed since.
     */
    public static ObjectNode likeBefore(Translation fresh, JsonNode old) {
        ObjectNode pod = marked(fresh);
        if (recordOf(old).equals(Optional.of(fresh.original()))) {
            ObjectNode spec = pod.withObjectProperty("spec").remove(TRANSLATED_FIELDS);
            TRANSLATED_FIELDS.stream()
                    .filter(old.path("spec")::has)
                    .forEach(field -> spec.set(field, old.path("spec").get(field)));
        }
        return pod;
    }

    private static void removeNamed(JsonNode list, Set<String> names) {
        if (list instanceof ArrayNode array) {
            array.removeIf(item -> names.contains(item.path("name").asString("")));
        }
    }
}
