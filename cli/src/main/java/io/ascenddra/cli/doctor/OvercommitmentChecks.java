package io.ascenddra.cli.doctor;

import io.ascenddra.api.Driver;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.api.settings.Settings;
import io.fabric8.kubernetes.api.model.ResourceQuota;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Lending and overselling. */
final class OvercommitmentChecks {
    private static final String SPARE_MEMORY = Driver.NAME + "/spare-memory";
    private static final Set<String> LOAN_KEYS =
            Set.of(SPARE_MEMORY, "ascend-spare.deviceclass.resource.k8s.io/devices");
    private static final String AMBIGUOUS =
            "a claim of these DeviceClasses is refused unless it selects by type, as they allow both spare and other devices";
    private static final String SELECT_BY_TYPE =
            "add a selector to each: device.attributes[\"%s\"].type in [\"card\", \"partition\", \"share\"]"
                    .formatted(Driver.NAME);

    private OvercommitmentChecks() {}

    /** Nothing before the controller has found the layout. */
    static List<Finding> of(Facts.Installed driver) {
        List<Finding> findings = new ArrayList<>();
        if (driver.layout().isEmpty()) {
            return findings;
        }
        if (driver.settings().spare().enabled()) {
            findings.add(effect(driver, "spare", "idle capacity is lent to class ascend-spare"));
        } else if (driver.settingsError() == null) {
            borrowersLeft(driver).ifPresent(findings::add);
        }
        if (driver.layout().equals("dynamic")) {
            findings.addAll(driver.settings().spare().enabled() ? whileLending(driver) : beforeLending(driver));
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

    private static List<Finding> whileLending(Facts.Installed driver) {
        return Stream.of(
                        driver.classes()
                                .map(classes -> warning(AMBIGUOUS, AmbiguousClasses.among(classes), SELECT_BY_TYPE))
                                .orElseGet(() -> unchecked("DeviceClasses")),
                        driver.quotas()
                                .map(quotas -> unlimitedNamespaces(quotas, driver.settings()))
                                .orElseGet(() -> unchecked("ResourceQuotas")))
                .flatMap(Optional::stream)
                .toList();
    }

    /** Nothing is wrong yet, but turning lending on would stop these classes' pods from starting. */
    private static List<Finding> beforeLending(Facts.Installed driver) {
        List<String> classes = AmbiguousClasses.among(driver.classes().orElse(List.of()));
        return classes.isEmpty()
                ? List.of()
                : List.of(new Finding(
                        Finding.Result.OK,
                        "spare",
                        "lending is off; once it is on, " + AMBIGUOUS + ": " + String.join(", ", classes),
                        "before you turn it on, " + SELECT_BY_TYPE));
    }

    private static Optional<Finding> unchecked(String kind) {
        return Optional.of(Finding.skip("spare", kind + " are not checked, since you may not list them"));
    }

    private static Optional<Finding> unlimitedNamespaces(List<ResourceQuota> quotas, Settings settings) {
        Set<String> namespaces = namespacesWith(
                quotas,
                key -> key.startsWith(Driver.NAME + "/")
                        || key.matches("ascend-\\w+[.]deviceclass[.]resource[.]k8s[.]io/devices")
                        || settings.legacy().mayName(key.replaceFirst("^(requests|limits)[.]", "")));
        namespaces.removeAll(namespacesWith(quotas, LOAN_KEYS::contains));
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
                : Optional.of(Finding.warn("spare", problem + ": " + String.join(", ", names), remedy));
    }
}
