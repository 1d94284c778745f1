package io.ascenddra.controller.webhook;

import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.RequestResolver;
import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.Driver;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.ClassRules;
import io.ascenddra.api.claim.Parameters;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.DeviceType;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.OpaqueDeviceConfiguration;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimSpec;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds claims to the rules of their classes when they are created. The plugin does so again at prepare. */
public record ClassRulesValidator(RequestResolver classes) {
    /** Refuses a class whose rules could not be kept, or would have no effect. */
    public void checkClass(DeviceClass deviceClass) {
        ClassRules.among(parametersOf(deviceClass)).ifPresent(rules -> {
            Set<DeviceType> types = classes.selectors()
                    .typesAcceptedBy(
                            SelectorEvaluator.expressions(deviceClass.getSpec().getSelectors()));
            if (rules.concernShares() && !types.equals(Set.of(DeviceType.SHARE))) {
                throw new RefusedException(
                        "cores, memory and policies are rules for shares; select only type == \"share\", "
                                + "or limit the size of cards and vNPUs with a selector on their capacity");
            }
            Policy preset = policyAmong(parametersOf(deviceClass));
            if (preset != null) {
                rules.checkAllowed(preset);
            }
        });
    }

    public void checkClaim(ResourceClaimSpec claim) {
        if (claim.getDevices() == null) {
            return;
        }
        List<List<Alternative>> requests = claim.getDevices().getRequests().stream()
                .map(request -> Alternative.alternatives(request).stream()
                        .filter(ask -> !ask.adminAccess())
                        .toList())
                .toList();
        for (Alternative ask : requests.stream().flatMap(List::stream).toList()) {
            DeviceClass deviceClass = classes.byName().apply(ask.deviceClass());
            List<Object> presets = deviceClass == null ? List.of() : parametersOf(deviceClass);
            try {
                ClassRules.among(presets).ifPresent(rules -> {
                    requireAlone(ask, requests);
                    checkCount(rules, requests, ask.deviceClass());
                    // In the fixed layout a request has no size; the device that it gets does.
                    Policy chosen = policyAmong(Stream.concat(presets.stream(), parametersFor(ask, claim))
                            .toList());
                    if (!ask.capacities().isEmpty() && rules.concernShares()) {
                        rules.policyFor(chosen, ShareSize.of(ask.capacities()));
                    } else if (chosen != null) {
                        rules.checkAllowed(chosen);
                    }
                });
            } catch (RefusedException e) {
                throw e.in("request %s of class %s".formatted(ask.name(), ask.deviceClass()));
            }
        }
    }

    /** Kubernetes 1.34 copies a class's parameters into the allocation without saying which request they are for. */
    private void requireAlone(Alternative ruled, List<List<Alternative>> requests) {
        requests.stream()
                .filter(alternatives ->
                        alternatives.stream().noneMatch(ask -> ask.name().equals(ruled.name())))
                .flatMap(List::stream)
                .filter(other -> !other.deviceClass().equals(ruled.deviceClass())
                        && !classes.types(other).isEmpty())
                .findFirst()
                .ifPresent(other -> {
                    throw new RefusedException(
                            "the class's rules would fall on request %s too; move that into another claim"
                                    .formatted(other.name()));
                });
    }

    private static void checkCount(ClassRules rules, List<List<Alternative>> requests, String deviceClass) {
        long fewest = 0;
        long most = 0;
        for (List<Alternative> alternatives : requests) {
            List<Alternative> ofClass = alternatives.stream()
                    .filter(ask -> ask.deviceClass().equals(deviceClass))
                    .toList();
            if (rules.limitDevices()
                    && ofClass.stream().anyMatch(ask -> ask.count().isEmpty())) {
                throw new RefusedException(
                        "the class limits the number of devices; give a count instead of allocationMode All");
            }
            fewest += ofClass.stream()
                    .mapToInt(ask -> ask.count().orElse(1))
                    .min()
                    .orElse(0);
            most += ofClass.stream()
                    .mapToInt(ask -> ask.count().orElse(1))
                    .max()
                    .orElse(0);
        }
        rules.checkDevices(fewest);
        rules.checkDevices(most);
    }

    /** The last ShareConfig counts, whole. */
    private static @Nullable Policy policyAmong(List<Object> parameters) {
        Policy chosen = null;
        for (Object raw : parameters) {
            if (!ClassRules.is(raw) && Parameters.parse(raw) instanceof Parameters.ShareConfig config) {
                chosen = config.policy();
            }
        }
        return chosen;
    }

    private static Stream<Object> parametersFor(Alternative ask, ResourceClaimSpec claim) {
        return claim.getDevices().getConfig().stream()
                .filter(config -> config.getRequests().isEmpty()
                        || config.getRequests().contains(ask.name())
                        || config.getRequests().contains(ask.name().split("/", 2)[0]))
                .flatMap(config -> ours(config.getOpaque()));
    }

    private static List<Object> parametersOf(DeviceClass deviceClass) {
        return deviceClass.getSpec().getConfig().stream()
                .flatMap(config -> ours(config.getOpaque()))
                .toList();
    }

    private static Stream<Object> ours(@Nullable OpaqueDeviceConfiguration opaque) {
        return Stream.ofNullable(opaque)
                .filter(found -> Driver.NAME.equals(found.getDriver()))
                .map(OpaqueDeviceConfiguration::getParameters);
    }
}
