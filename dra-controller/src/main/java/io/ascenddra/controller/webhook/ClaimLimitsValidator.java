package io.ascenddra.controller.webhook;

import io.ascenddra.allocation.match.KnownDevices;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.allocation.selector.Match;
import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.RefusedException;
import java.util.List;
import java.util.function.Supplier;

/** Refuses a claim for NPUs that the controller could not evaluate within its limits, or that has a negative amount. */
record ClaimLimitsValidator(RequestResolver resolver, Supplier<KnownDevices> known) {
    /** Returns the demand with its classes resolved. */
    Demand check(Demand demand) {
        CostBudget budget = new CostBudget();
        Demand resolved = resolver.resolve(demand.withinLimits(), budget);
        List<Alternative> npus = resolved.alternatives().stream()
                .filter(alternative -> !alternative.types().isEmpty())
                .toList();
        if (npus.isEmpty()) {
            return resolved;
        }
        if (demand.exceedsLimits()) {
            throw new RefusedException(
                    "it has more than %d selectors and capacity requests, or more than %dKi of distinct text in them; use fewer, or several claims"
                            .formatted(Demand.MAX_CONDITIONS, Demand.MAX_TEXT >> 10));
        }
        KnownDevices devices = known.get();
        for (Alternative alternative : npus) {
            alternative.capacity().forEach((name, amount) -> {
                if (amount < 0) {
                    throw new RefusedException("request %s: capacity.requests.%s is negative; give 0 or more"
                            .formatted(alternative.name(), name));
                }
            });
            if (devices.match(alternative, resolver.matcher(), budget).stream()
                    .anyMatch(result -> result.match() == Match.TOO_COSTLY)) {
                throw new RefusedException(
                        "request %s: a selector is too costly to evaluate; simplify it. The limits are %s"
                                .formatted(alternative.name(), SelectorEvaluator.LIMITS));
            }
        }
        return resolved;
    }
}
