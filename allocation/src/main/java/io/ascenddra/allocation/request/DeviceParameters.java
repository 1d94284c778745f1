package io.ascenddra.allocation.request;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.Driver;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.ClassRules;
import io.ascenddra.api.claim.Parameters;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.claim.ShareSize;
import io.fabric8.kubernetes.api.model.resource.v1.OpaqueDeviceConfiguration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides which opaque parameters apply to a request. A claim's override its class's, a later entry overrides an
 * earlier one, and entries are not merged. The class's rules always apply. The chart's admission policies repeat this
 * in CEL, to work while the controller is down.
 *
 * @param all lowest precedence first
 */
public record DeviceParameters(List<Scoped> all, Optional<ClassRules> rules) {
    /** One entry of a {@code config} list, not yet parsed. No requests means all. */
    public record Config(boolean fromClass, List<String> requests, Object parameters) {
        /** Empty if it is for another driver. */
        public static Optional<Config> of(
                boolean fromClass, List<String> requests, @Nullable OpaqueDeviceConfiguration opaque) {
            return Optional.ofNullable(opaque)
                    .filter(found -> Driver.NAME.equals(found.getDriver()))
                    .map(found -> new Config(fromClass, requests, requireNonNullElse(found.getParameters(), Map.of())));
        }
    }

    public record Scoped(boolean fromClass, List<String> requests, Parameters parameters) {
        /** The request is named as in an allocation result. {@code main} covers {@code main/alternative}. */
        public boolean covers(String request) {
            return requests.isEmpty() || requests.contains(request) || requests.contains(request.split("/", 2)[0]);
        }
    }

    /** Throws a {@link RefusedException} if any of them is invalid. */
    public static DeviceParameters of(List<Config> configs) {
        Map<Boolean, List<Config>> byIsRules = configs.stream()
                .collect(Collectors.partitioningBy(config -> config.fromClass && ClassRules.is(config.parameters)));
        Optional<ClassRules> rules = ClassRules.among(byIsRules.getOrDefault(true, List.of()).stream()
                .map(Config::parameters)
                .toList());
        return new DeviceParameters(
                byIsRules.getOrDefault(false, List.of()).stream()
                        .map(config ->
                                new Scoped(config.fromClass, config.requests, Parameters.parse(config.parameters)))
                        .sorted(comparing(scoped -> !scoped.fromClass))
                        .toList(),
                rules);
    }

    public <T extends Parameters> Optional<T> find(String request, Class<T> kind) {
        return all.stream()
                .filter(scoped -> scoped.covers(request) && kind.isInstance(scoped.parameters))
                .map(scoped -> kind.cast(scoped.parameters))
                .reduce((weaker, stronger) -> stronger);
    }

    /** Null if the winning ShareConfig names none, or there is none. */
    public @Nullable Policy chosenPolicy(String request) {
        return find(request, Parameters.ShareConfig.class)
                .map(Parameters.ShareConfig::policy)
                .orElse(null);
    }

    /** Throws a {@link RefusedException} if the share has no guarantee within which to go ahead. */
    public boolean isLatencySensitive(String request, Policy policy) {
        boolean sensitive = find(request, Parameters.ShareConfig.class)
                .map(Parameters.ShareConfig::latencySensitive)
                .orElse(false);
        if (sensitive && policy == Policy.BEST_EFFORT) {
            throw new RefusedException(
                    "latencySensitive applies within a share's guarantee, and best-effort has none; add capacity.requests.cores, or remove latencySensitive");
        }
        return sensitive;
    }

    /** Whether a share accepts borrowers on its chip. */
    public boolean lends(String request) {
        return find(request, Parameters.ShareConfig.class)
                .map(Parameters.ShareConfig::lend)
                .orElse(true);
    }

    /** Throws a {@link RefusedException} if a request for spare capacity asks for what only a share has. */
    public void checkSpare(String request, ShareSize size) {
        String wanted = find(request, Parameters.ShareConfig.class)
                .flatMap(DeviceParameters::onlyForShares)
                .orElse(size.cores() > 0 ? "capacity.requests.cores" : null);
        if (wanted != null) {
            throw refusalForSpare(wanted);
        }
        policyFor(Policy.BEST_EFFORT, size);
    }

    public static RefusedException refusalForSpare(String wanted) {
        return new RefusedException(
                "spare capacity runs only while a chip's owners are idle, so it cannot honour %s; remove that, or request class ascend-share"
                        .formatted(wanted));
    }

    private static Optional<String> onlyForShares(Parameters.ShareConfig config) {
        if (config.policy() != null && config.policy() != Policy.BEST_EFFORT) {
            return Optional.of("policy " + config.policy());
        }
        if (config.latencySensitive()) {
            return Optional.of("latencySensitive");
        }
        return Boolean.FALSE.equals(config.lend()) ? Optional.of("lend: false") : Optional.empty();
    }

    /** Throws a {@link RefusedException} if the policy does not suit the size, or the class's rules forbid either. */
    public Policy policyFor(@Nullable Policy chosen, ShareSize size) {
        return rules.map(found -> found.policyFor(chosen, size)).orElseGet(() -> Policy.resolve(chosen, size.cores()));
    }
}
