package io.ascenddra.controller.quota;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.controller.TestClaims;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class WebhookScopeTest {
    private final ValidatingWebhookConfiguration configuration =
            TestClaims.YAML.unmarshal("""
            webhooks:
              - {name: quotas.npu.ascend-dra.io}
              - {name: new-quotas.npu.ascend-dra.io, rules: [{operations: [CREATE]}]}
              - {name: allocations.npu.ascend-dra.io, rules: [{operations: [UPDATE]}]}
            """, ValidatingWebhookConfiguration.class);

    private List<String> selectors() {
        return configuration.getWebhooks().stream()
                .map(webhook ->
                        webhook.getNamespaceSelector().getMatchExpressions().get(0))
                .map(rule -> rule.getOperator() + rule.getValues())
                .toList();
    }

    @Test
    void onlyNamespacesWithALimitGetTheWebhooksThatFailClosed() {
        assertThat(WebhookScope.apply(configuration, Set.of("ml"))).isTrue();
        assertThat(selectors()).containsExactly("In[ml]", "NotIn[ml]", "In[ml]");
        assertThat(WebhookScope.apply(configuration, Set.of("ml"))).isFalse();

        assertThat(WebhookScope.apply(configuration, Set.of())).isTrue();
        assertThat(selectors()).containsExactly("DoesNotExist[]", "Exists[]", "DoesNotExist[]");
    }
}
