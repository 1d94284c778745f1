package io.ascenddra.controller.translation;

import io.ascenddra.api.Driver;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.daemon.Informers;
import io.ascenddra.translation.pod.Translation;
import io.ascenddra.translation.pod.TranslationMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * The ResourceClaimTemplates that translated pods name. A pod is stored only after its admission, so a template that no
 * pod names may be about to be named: admission stamps it, and only one with an old stamp is deleted, at that version.
 */
public final class ClaimTemplates {
    private static final Logger LOG = LoggerFactory.getLogger(ClaimTemplates.class);
    private static final String STAMP = Driver.NAME + "/last-admitted";
    private static final Duration FRESH = Duration.ofSeconds(20);

    /** {@link #FRESH}, and the minute for which the API server may hold a request, with room for clocks that differ. */
    private static final Duration GRACE = Duration.ofMinutes(2);

    private static final int NOT_FOUND = 404;
    private static final int CONFLICT = 409;

    private final KubernetesClient client;
    private final SharedIndexInformer<ResourceClaimTemplate> known;

    public ClaimTemplates(KubernetesClient client) {
        this.client = client;
        known = Informers.start(
                client.resources(ResourceClaimTemplate.class).inAnyNamespace().withLabel(TranslationMetadata.LABEL),
                (template, gone) -> {});
    }

    public void ensure(String namespace, String name, ObjectNode claim) {
        ResourceClaimTemplate cached = known.getStore().getByKey(namespace + "/" + name);
        if (cached != null && isYoungerThan(FRESH, cached)) {
            return;
        }
        ObjectNode template = Translation.template(name, claim);
        ObjectNode metadata = template.withObjectProperty("metadata").put("namespace", namespace);
        metadata.putObject("labels").put(TranslationMetadata.LABEL, "true");
        metadata.putObject("annotations").put(STAMP, Instant.now().toString());
        try {
            store(client.getKubernetesSerialization().convertValue(template, ResourceClaimTemplate.class), metadata);
        } catch (KubernetesClientException e) {
            throw e.getStatus() == null
                    ? e
                    : new RefusedException("the claim that this request becomes was refused: "
                            + e.getStatus().getMessage());
        }
    }

    /** Deletes the old ones that are not among these keys. */
    void collect(Set<String> inUse) {
        for (ResourceClaimTemplate template : known.getStore().list()) {
            ObjectMeta metadata = template.getMetadata();
            if (metadata.getAnnotations().containsKey(STAMP)
                    && !isYoungerThan(GRACE, template)
                    && !inUse.contains(Claims.key(template))) {
                try {
                    client.resource(template)
                            .lockResourceVersion(metadata.getResourceVersion())
                            .delete();
                } catch (KubernetesClientException e) {
                    LOG.info("keeping ResourceClaimTemplate {} for now: {}", Claims.key(template), e.getMessage());
                }
            }
        }
    }

    /** A patch comes first, as a create would count against the namespace's quota even where the template exists. */
    private void store(ResourceClaimTemplate template, ObjectNode metadata) {
        String stamp =
                JsonMapper.shared().createObjectNode().set("metadata", metadata).toString();
        if (!succeeds(() -> client.resource(template).patch(PatchContext.of(PatchType.JSON_MERGE), stamp), NOT_FOUND)
                && succeeds(() -> client.resource(template).create(), CONFLICT)) {
            LOG.info("made ResourceClaimTemplate {}", Claims.key(template));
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

    private static boolean isYoungerThan(Duration age, ResourceClaimTemplate template) {
        try {
            return Instant.parse(template.getMetadata().getAnnotations().getOrDefault(STAMP, ""))
                    .isAfter(Instant.now().minus(age));
        } catch (DateTimeParseException e) {
            return false;
        }
    }
}
