package io.ascenddra.controller.translation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.RefusedException;
import io.ascenddra.controller.MockCluster;
import io.ascenddra.daemon.RetryLaterException;
import io.ascenddra.translation.pod.TranslationMetadata;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

class ClaimTemplatesTest {
    private static final ObjectNode CLAIM = JsonMapper.shared().createObjectNode();

    @AutoClose
    private final MockCluster cluster = new MockCluster();

    @ParameterizedTest
    @CsvSource({"429, 429", "500, 503", "503, 503", "504, 503"})
    void aTransientFailureOfTheApiServerIsRetryable(int failure, int answer) {
        ClaimTemplates templates = new ClaimTemplates(cluster.client, cluster.skipped);
        cluster.fail("POST .*", failure);

        assertThatThrownBy(() -> templates.ensure("ml", "t", CLAIM))
                .isInstanceOfSatisfying(
                        RetryLaterException.class, e -> assertThat(e.status()).isEqualTo(answer));
    }

    @ParameterizedTest
    @ValueSource(ints = {403, 422})
    void aRefusedTemplateRefusesThePodWithTheReason(int failure) {
        ClaimTemplates templates = new ClaimTemplates(cluster.client, cluster.skipped);
        cluster.fail("POST .*", failure);

        assertThatThrownBy(() -> templates.ensure("ml", "t", CLAIM))
                .isInstanceOf(RefusedException.class)
                .hasMessageEndingWith("as the test asks");
    }

    @Test
    void aTemplateThatAnotherReplicaHasJustCreatedIsNoFailure() {
        ClaimTemplates templates = new ClaimTemplates(cluster.client, cluster.skipped);
        cluster.fail("POST .*", 409);

        assertThatCode(() -> templates.ensure("ml", "t", CLAIM)).doesNotThrowAnyException();
    }

    @Test
    void onlyAnOldTemplateThatNoPodNamesIsDeleted() {
        String template =
                "{apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {namespace: ml, name: %s, labels: {%s: 'true'}, annotations: {npu.ascend-dra.io/last-admitted: '%s'}}}";
        cluster.create(template.formatted("unused", TranslationMetadata.LABEL, Instant.EPOCH));
        cluster.create(template.formatted("used", TranslationMetadata.LABEL, Instant.EPOCH));
        cluster.create(template.formatted(
                "new", TranslationMetadata.LABEL, Instant.now().plus(Duration.ofHours(1))));

        new ClaimTemplates(cluster.client, cluster.skipped).collect(Set.of("ml/used"), () -> {});

        assertThat(cluster.client
                        .resources(ResourceClaimTemplate.class)
                        .inNamespace("ml")
                        .list()
                        .getItems())
                .extracting(found -> found.getMetadata().getName())
                .containsExactlyInAnyOrder("used", "new");
    }
}
