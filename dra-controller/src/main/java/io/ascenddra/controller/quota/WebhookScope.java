package io.ascenddra.controller.quota;

import static java.util.stream.Collectors.toMap;

import io.ascenddra.api.Driver;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorBuilder;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.RuleWithOperations;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhook;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Divides the namespaces between two webhooks that differ in their failure policy. A namespace with a limit gets the
 * one that fails closed. Every other gets the one that fails open, which also enforces a new quota until its namespace
 * is moved.
 */
final class WebhookScope {
    private static final String STRICT = "quotas." + Driver.NAME;
    private static final String LENIENT = "new-quotas." + Driver.NAME;

    /** Only in namespaces with a limit, so that no other pod's scheduling waits for the controller. */
    private static final RuleWithOperations ALLOCATIONS = new RuleWithOperations(
            List.of("resource.k8s.io"), List.of("v1"), List.of("UPDATE"), List.of("resourceclaims/status"), "*");

    private WebhookScope() {}

    /** Changes the configuration in place, and says whether that was needed. */
    static boolean apply(ValidatingWebhookConfiguration configuration, Set<String> limited) {
        Map<String, ValidatingWebhook> webhooks =
                configuration.getWebhooks().stream().collect(toMap(ValidatingWebhook::getName, webhook -> webhook));
        ValidatingWebhook strict = webhooks.get(STRICT);
        ValidatingWebhook lenient = webhooks.get(LENIENT);
        if (strict == null || lenient == null) {
            return false;
        }
        List<?> before =
                Arrays.asList(strict.getRules(), strict.getNamespaceSelector(), lenient.getNamespaceSelector());
        strict.setRules(
                limited.isEmpty()
                        ? List.of()
                        : Stream.concat(lenient.getRules().stream(), Stream.of(ALLOCATIONS))
                                .toList());
        strict.setNamespaceSelector(selector("In", limited));
        lenient.setNamespaceSelector(selector("NotIn", limited));
        return !before.equals(
                List.of(strict.getRules(), strict.getNamespaceSelector(), lenient.getNamespaceSelector()));
    }

    private static LabelSelector selector(String operator, Set<String> namespaces) {
        return namespaces.isEmpty()
                ? new LabelSelector()
                : new LabelSelectorBuilder()
                        .addNewMatchExpression()
                        .withKey("kubernetes.io/metadata.name")
                        .withOperator(operator)
                        .withValues(namespaces.stream().sorted().toList())
                        .endMatchExpression()
                        .build();
    }
}
