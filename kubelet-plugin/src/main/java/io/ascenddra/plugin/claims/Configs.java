package io.ascenddra.plugin.claims;

import static java.util.Comparator.comparing;

import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.api.Driver;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.claim.ClassRules;
import io.ascenddra.api.claim.Parameters;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.DeviceName;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceAllocationConfiguration;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The parameters that a claim and its classes give to this driver, weakest first. The strongest is taken whole, and the
 * class's rules hold whichever that is. */
record Configs(List<Scoped> all, Optional<ClassRules> rules) {
    record Scoped(List<String> requests, boolean fromClaim, Parameters parameters) {
        boolean covers(DeviceRequestAllocationResult result) {
            boolean named = requests.contains(result.getRequest()) || requests.contains(Claims.mainRequest(result));
            return (requests.isEmpty() || named)
                    && DeviceName.parse(result.getDevice())
                            .map(DeviceName::type)
                            .equals(Optional.of(parameters.appliesTo()));
        }
    }

    static Configs of(ResourceClaim claim) {
        List<DeviceAllocationConfiguration> ours = claim.getStatus().getAllocation().getDevices().getConfig().stream()
                .filter(config -> config.getOpaque() != null
                        && Driver.NAME.equals(config.getOpaque().getDriver()))
                .toList();
        Predicate<DeviceAllocationConfiguration> isRules = config -> "FromClass".equals(config.getSource())
                && ClassRules.is(config.getOpaque().getParameters());
        Optional<ClassRules> rules = ClassRules.among(ours.stream()
                .filter(isRules)
                .map(config -> config.getOpaque().getParameters())
                .toList());
        long devices = Claims.results(claim).stream()
                .filter(result -> !Claims.isAdminAccess(result))
                .count();
        rules.filter(found -> devices > 0).ifPresent(found -> found.checkDevices(devices));
        List<Scoped> all = ours.stream()
                .filter(isRules.negate())
                .map(config -> new Scoped(
                        config.getRequests(),
                        "FromClaim".equals(config.getSource()),
                        Parameters.parse(config.getOpaque().getParameters())))
                .sorted(comparing(Scoped::fromClaim))
                .toList();
        all.forEach(config -> requireEffect(config, claim));
        return new Configs(all, rules);
    }

    Policy policyFor(@Nullable Policy chosen, ShareSize quota) {
        return rules.map(found -> found.policyFor(chosen, quota))
                .orElseGet(() -> Policy.resolve(chosen, quota.cores()));
    }

    <T extends Parameters> Optional<T> find(DeviceRequestAllocationResult result, Class<T> kind) {
        return all.stream()
                .filter(config -> config.covers(result))
                .map(config -> kind.cast(config.parameters()))
                .reduce((weaker, stronger) -> stronger);
    }

    /** With alternatives, parameters may be for one that was not taken. */
    private static void requireEffect(Scoped config, ResourceClaim claim) {
        List<DeviceRequestAllocationResult> results = Claims.results(claim);
        boolean hadChoice =
                Alternative.all(claim).stream().anyMatch(ask -> ask.name().contains("/"));
        if (config.fromClaim() && !hadChoice && results.stream().noneMatch(config::covers)) {
            throw new RefusedException("its %s applies to no request that got a %s; remove it, or change its requests"
                    .formatted(
                            config.parameters().getClass().getSimpleName(),
                            config.parameters().appliesTo()));
        }
    }
}
