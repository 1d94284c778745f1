package io.ascenddra.cli.doctor;

import io.ascenddra.api.Driver;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.PreparedDevice;
import io.fabric8.kubernetes.api.model.ResourceQuota;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Lending and overselling. */
final class OvercommitmentChecks {
    private static final String SPARE_MEMORY = Driver.NAME + "/spare-memory";
    private static final Set<String> LOAN_KEYS =
            Set.of(SPARE_MEMORY, "ascend-spare.deviceclass.resource.k8s.io/devices");

    private OvercommitmentChecks() {}

    /** Nothing before the controller has found the layout. */
    static List<Finding> of(Facts.Installed driver) {
        List<Finding> findings = new ArrayList<>();
        if (driver.layout().isEmpty()) {
            return findings;
        }
        if (driver.settings().spare().enabled()) {
            findings.add(effect(driver, "spare", "idle capacity is lent to class ascend-spare"));
            unlimitedNamespaces(driver).ifPresent(findings::add);
        } else if (driver.settingsError() == null) {
            borrowersLeft(driver).ifPresent(findings::add);
        }
        if (!driver.settings().oversell().isEmpty()) {
            findings.add(effect(driver, "oversell", "cores are oversold, so guarantees shrink under full contention"));
        }
        return findings;
    }

    private static Finding effect(Facts.Installed driver, String setting, String effect) {
        return driver.layout().equals("dynamic")
                ? Finding.ok(setting, effect)
                : Finding.warn(
                        setting,
                        "settings.%s has no effect in the fixed layout".formatted(setting),
                        "turn on the layout's feature gates, or remove the setting");
    }

    private static Optional<Finding> unlimitedNamespaces(Facts.Installed driver) {
        Set<String> namespaces = namespacesWith(
                driver.quotas(),
                key -> key.startsWith(Driver.NAME + "/")
                        || key.matches("ascend-\\w+[.]deviceclass[.]resource[.]k8s[.]io/devices")
                        || driver.settings().legacy().mayName(key.replaceFirst("^(requests|limits)[.]", "")));
        namespaces.removeAll(namespacesWith(driver.quotas(), LOAN_KEYS::contains));
        return warning(
                "these namespaces have an NPU quota, but can borrow without limit",
                List.copyOf(namespaces),
                "add %s to their ResourceQuotas; 0 forbids borrowing".formatted(SPARE_MEMORY));
    }

    private static Set<String> namespacesWith(List<ResourceQuota> quotas, Predicate<String> key) {
        return new TreeSet<>(quotas.stream()
                .filter(quota -> quota.getSpec() != null
                        && quota.getSpec().getHard().keySet().stream().anyMatch(key))
                .map(quota -> quota.getMetadata().getNamespace())
                .toList());
    }

    private static Optional<Finding> borrowersLeft(Facts.Installed driver) {
        return warning(
                "lending is off, but these claims still have spare capacity",
                driver.plugins().values().stream()
                        .flatMap(plugin -> plugin.report().prepared().stream())
                        .filter(prepared ->
                                DeviceName.parse(prepared.device()).orElse(null) instanceof DeviceName.Spare)
                        .map(PreparedDevice::claim)
                        .distinct()
                        .toList(),
                "delete their pods; a PodDisruptionBudget can keep the controller from evicting them");
    }

    private static Optional<Finding> warning(String problem, List<String> names, String remedy) {
        return names.isEmpty()
                ? Optional.empty()
                : Optional.of(Finding.warn("spare", problem + ": " + NodeChecks.list(names), remedy));
    }
}
