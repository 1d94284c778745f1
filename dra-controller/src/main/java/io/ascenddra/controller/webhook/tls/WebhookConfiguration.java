package io.ascenddra.controller.webhook.tls;

import io.ascenddra.api.Driver;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ManagedFieldsEntry;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A stored mutating or validating webhook configuration. The controller writes each webhook's caBundle and path. */
record WebhookConfiguration(KubernetesClient client, Resource<? extends HasMetadata> resource, HasMetadata stored) {
    private static final String FIELD_MANAGER = "ascend-dra-client-config";

    /** Empty if Helm has yet to create it. */
    static Optional<WebhookConfiguration> read(KubernetesClient client, Resource<? extends HasMetadata> resource) {
        return Optional.ofNullable(resource.get()).map(stored -> new WebhookConfiguration(client, resource, stored));
    }

    Stream<String> tokens() {
        return webhooks().map(webhook -> pathOf(webhook).replaceFirst(".*/", ""));
    }

    /**
     * A caBundle with more than these certificates stays until the token changes. In a rollout or a renewal, another
     * replica may still serve one of the others.
     */
    void write(List<String> trusted, String token) {
        String caBundle = CertificateSecret.base64(String.join("", trusted));
        List<Map<String, Object>> stale = new ArrayList<>();
        webhooks().forEach(webhook -> {
            String name = webhook.path("name").asString();
            String path = "/" + name.replace("." + Driver.NAME, "") + "/" + token;
            if (!path.equals(pathOf(webhook)) || !trusted.stream().allMatch(trustedBy(webhook)::contains)) {
                stale.add(Map.of(
                        "name", name, "clientConfig", Map.of("caBundle", caBundle, "service", Map.of("path", path))));
            }
        });
        Map<String, String> unchanged =
                Map.of("resourceVersion", stored.getMetadata().getResourceVersion());
        disown(
                stale.isEmpty()
                        ? stored
                        : patch(PatchType.STRATEGIC_MERGE, Map.of("metadata", unchanged, "webhooks", stale)));
    }

    /** Helm refuses to change a field that another manager owns, and a rollback can restore a revision that has paths. */
    private void disown(HasMetadata current) {
        int index = current.getMetadata().getManagedFields().stream()
                .map(ManagedFieldsEntry::getManager)
                .toList()
                .indexOf(FIELD_MANAGER);
        if (index >= 0) {
            String entry = "/metadata/managedFields/" + index;
            patch(
                    PatchType.JSON,
                    List.of(
                            Map.of("op", "test", "path", entry + "/manager", "value", FIELD_MANAGER),
                            Map.of("op", "remove", "path", entry)));
        }
    }

    private HasMetadata patch(PatchType type, Object patch) {
        return resource.patch(
                new PatchContext.Builder()
                        .withPatchType(type)
                        .withFieldManager(FIELD_MANAGER)
                        .build(),
                client.getKubernetesSerialization().asJson(patch));
    }

    private Stream<JsonNode> webhooks() {
        return client.getKubernetesSerialization()
                .convertValue(stored, JsonNode.class)
                .path("webhooks")
                .valueStream();
    }

    private static String trustedBy(JsonNode webhook) {
        return CertificateSecret.text(webhook.at("/clientConfig/caBundle").asString(""));
    }

    private static String pathOf(JsonNode webhook) {
        return webhook.at("/clientConfig/service/path").asString("");
    }
}
