package io.ascenddra.allocation.request;

import java.util.List;
import java.util.function.Predicate;

/**
 * One request of a claim. Claims, templates, extended resources and translated pods all become these.
 *
 * @param claim tells apart the requests of a pod's claims, which may have the same name
 * @param alternatives in order of preference
 */
public record NpuRequest(String claim, List<Alternative> alternatives) {
    public NpuRequest with(List<Alternative> newAlternatives) {
        return new NpuRequest(claim, newAlternatives);
    }

    public NpuRequest filter(Predicate<Alternative> kept) {
        return with(alternatives.stream().filter(kept).toList());
    }
}
