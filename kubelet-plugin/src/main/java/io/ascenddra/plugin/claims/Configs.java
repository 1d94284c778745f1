package io.ascenddra.plugin.claims;

import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.DeviceParameters;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;

/** The parameters of an allocated claim, checked against the devices that it got. */
final class Configs {
    private Configs() {}

    static DeviceParameters of(ResourceClaim claim) {
        DeviceParameters parameters =
                DeviceParameters.of(claim.getStatus().getAllocation().getDevices().getConfig().stream()
                        .flatMap(config -> DeviceParameters.Config.of(
                                "FromClass".equals(config.getSource()), config.getRequests(), config.getOpaque())
                                .stream())
                        .toList());
        long devices = Claims.results(claim).stream()
                .filter(result -> !Claims.isAdminAccess(result))
                .count();
        parameters.rules().filter(rules -> devices > 0).ifPresent(rules -> rules.checkDevices(devices));
        // With alternatives, parameters may be for one that was not taken.
        if (Demand.of(claim).alternatives().stream()
                .allMatch(alternative -> alternative.name().equals(alternative.request()))) {
            parameters.all().stream()
                    .filter(scoped -> !scoped.fromClass())
                    .forEach(scoped -> requireEffect(scoped, claim));
        }
        return parameters;
    }

    private static void requireEffect(DeviceParameters.Scoped scoped, ResourceClaim claim) {
        DeviceType type = scoped.parameters().appliesTo();
        boolean applies = Claims.results(claim).stream()
                .filter(result -> scoped.covers(result.getRequest()))
                .flatMap(result -> DeviceName.parse(result.getDevice()).stream())
                .anyMatch(device -> scoped.parameters().appliesTo(device.type()));
        if (!applies) {
            throw new RefusedException("its %s applies to no request that got a %s; remove it, or change its requests"
                    .formatted(scoped.parameters().getClass().getSimpleName(), type));
        }
    }
}
