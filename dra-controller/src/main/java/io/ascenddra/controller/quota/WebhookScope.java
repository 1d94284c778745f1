package io.ascenddra.controller.quota;

import static java.util.stream.Collectors.toMap;

import io.ascenddra.api.Driver;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorBuilder;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhook;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Tells the quota webhooks which namespaces have a limit, so that no other namespace depends on the controller.
 *
 * <p>New objects go to one of two webhooks. A namespace with a limit gets the one that fails closed. Every other gets the
 * one that fails open, which also enforces a new quota until its namespace is moved. Allocations go to a third, which
 * fails closed, and covers every namespace until it is narrowed here.
 */
final class WebhookScope {
    private static final String STRICT = "quotas." + Driver.NAME;
    private static final String LENIENT = "new-quotas." + Driver.NAME;
    private static final String ALLOCATIONS = "allocations." + Driver.NAME;
    private static final String NAMESPACE_LABEL = "kubernetes.io/metadata.name";

    private WebhookScope() {}

    static boolean checksAllocations(ValidatingWebhookConfiguration configuration) {
        return configuration.getWebhooks().stream().anyMatch(webhook -> ALLOCATIONS.equals(webhook.getName()));
    }

    /** Changes the configuration in place, and says whether that was needed. */
    static boolean apply(ValidatingWebhookConfiguration configuration, Set<String> limited) {
        Map<String, ValidatingWebhook> webhooks =
                configuration.getWebhooks().stream().collect(toMap(ValidatingWebhook::getName, webhook -> webhook));
        ValidatingWebhook strict = webhooks.get(STRICT);
        ValidatingWebhook lenient = webhooks.get(LENIENT);
        ValidatingWebhook allocations = webhooks.get(ALLOCATIONS);
        if (strict == null || lenient == null || allocations == null) {
            return false;
        }
        Supplier<List<?>> state = () -> Arrays.asList(
                strict.getRules(),
                strict.getNamespaceSelector(),
                lenient.getNamespaceSelector(),
                allocations.getNamespaceSelector());
        List<?> before = state.get();
        // A selector cannot list no values. Every namespace has the label.
        LabelSelector selected = selector(limited.isEmpty() ? "DoesNotExist" : "In", limited);
        strict.setRules(lenient.getRules());
        strict.setNamespaceSelector(selected);
        allocations.setNamespaceSelector(selected);
        lenient.setNamespaceSelector(selector(limited.isEmpty() ? "Exists" : "NotIn", limited));
        return !before.equals(state.get());
    }

    private static LabelSelector selector(String operator, Set<String> namespaces) {
        return new LabelSelectorBuilder()
                .addNewMatchExpression()
                .withKey(NAMESPACE_LABEL)
                .withOperator(operator)
                .withValues(namespaces.stream().sorted().toList())
                .endMatchExpression()
                .build();
    }
}
