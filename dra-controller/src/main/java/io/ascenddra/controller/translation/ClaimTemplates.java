package io.ascenddra.controller.translation;

import io.ascenddra.api.Driver;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.controller.cache.ObjectCache;
import io.ascenddra.controller.cache.SkippedObjects;
import io.ascenddra.daemon.RetryLaterException;
import io.ascenddra.translation.pod.Translation;
import io.ascenddra.translation.pod.TranslationMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * The ResourceClaimTemplates that translated pods name. A pod is stored only after its admission, so an unused template
 * may be about to be used. Admission therefore writes a timestamp on it. Only a template with an old timestamp is
 * deleted, with its version as a precondition.
 */
public final class ClaimTemplates {
    private static final Logger LOG = LoggerFactory.getLogger(ClaimTemplates.class);
    private static final String LAST_ADMITTED = Driver.NAME + "/last-admitted";
    private static final Duration FRESH = Duration.ofSeconds(20);

    /** {@link #FRESH}, and the minute for which the API server may hold a request, with room for clocks that differ. */
    private static final Duration GRACE = Duration.ofMinutes(2);

    /** The statuses by which the API server refuses the template itself. Any other failure may be transient. */
    private static final Set<Integer> REFUSALS = Set.of(400, 403, 404, 413, 422);

    private final KubernetesClient client;
    private final ObjectCache<StoredTemplate> known = new ObjectCache<>();

    private record StoredTemplate(String namespace, String name, String version, Instant lastAdmitted) {
        boolean isYoungerThan(Duration age) {
            return lastAdmitted.isAfter(Instant.now().minus(age));
        }
    }

    /** Returns after the first list. */
    public ClaimTemplates(KubernetesClient client, SkippedObjects skipped) {
        this.client = client;
        known.watch(
                client.resources(ResourceClaimTemplate.class).inAnyNamespace().withLabel(TranslationMetadata.LABEL),
                ClaimTemplates::stored,
                skipped);
    }

    public void ensure(String namespace, String name, ObjectNode claim) {
        if (known.get(namespace + "/" + name)
                .filter(cached -> cached.isYoungerThan(FRESH))
                .isPresent()) {
            return;
        }
        ObjectNode template = Translation.template(name, claim);
        ObjectNode metadata = template.withObjectProperty("metadata").put("namespace", namespace);
        metadata.putObject("labels").put(TranslationMetadata.LABEL, "true");
        metadata.putObject("annotations").put(LAST_ADMITTED, Instant.now().toString());
        try {
            store(client.getKubernetesSerialization().convertValue(template, ResourceClaimTemplate.class), metadata);
        } catch (KubernetesClientException e) {
            if (REFUSALS.contains(e.getCode()) && e.getStatus() != null) {
                throw new RefusedException("the claim that this request becomes was refused: "
                        + e.getStatus().getMessage());
            }
            throw RetryLaterException.after("store the claim that this request becomes", e);
        }
    }

    /** Deletes the old ones whose {@code namespace/name} is not among these. */
    void collect(Set<String> inUse, Runnable onProgress) {
        known.asMap().forEach((key, template) -> {
            if (!template.isYoungerThan(GRACE) && !inUse.contains(key)) {
                try {
                    client.resources(ResourceClaimTemplate.class)
                            .inNamespace(template.namespace())
                            .withName(template.name())
                            .lockResourceVersion(template.version())
                            .delete();
                } catch (KubernetesClientException e) {
                    LOG.info("keeping ResourceClaimTemplate {} for now: {}", key, e.getMessage());
                }
                onProgress.run();
            }
        });
    }

    /** A patch comes first, as a create would count against the namespace's quota even where the template exists. */
    private void store(ResourceClaimTemplate template, ObjectNode metadata) {
        String patch =
                JsonMapper.shared().createObjectNode().set("metadata", metadata).toString();
        if (!succeeds(
                        () -> client.resource(template).patch(PatchContext.of(PatchType.JSON_MERGE), patch),
                        HttpURLConnection.HTTP_NOT_FOUND)
                && succeeds(() -> client.resource(template).create(), HttpURLConnection.HTTP_CONFLICT)) {
            LOG.info("created ResourceClaimTemplate {}", Claims.key(template));
        }
    }

    private static boolean succeeds(Runnable write, int harmless) {
        try {
            write.run();
            return true;
        } catch (KubernetesClientException e) {
            if (e.getCode() != harmless) {
                throw e;
            }
            return false;
        }
    }

    /** Empty for a template that admission did not write, which is never deleted. */
    private static Optional<StoredTemplate> stored(ResourceClaimTemplate template) {
        ObjectMeta metadata = template.getMetadata();
        return Optional.ofNullable(metadata.getAnnotations().get(LAST_ADMITTED))
                .map(time -> new StoredTemplate(
                        metadata.getNamespace(),
                        metadata.getName(),
                        metadata.getResourceVersion(),
                        Instant.parse(time)));
    }
}
