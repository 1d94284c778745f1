package io.ascenddra.api.catalog;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.Bytes;
import java.util.List;

/** A model of chip in one of its core counts and memory sizes. Both are 0 where the catalogue does not have them. */
public record Variant(String name, Model model, int aiCores, Model.Memory memory) {
    public Bytes reported() {
        return requireNonNullElse(memory.reported(), memory.nominal());
    }

    public Bytes usable() {
        return reported().minus(model.reservedMemory());
    }

    public Bytes largestShare() {
        return usable().roundedDownTo(Bytes.GIB);
    }

    /** Smallest first. */
    public List<Template> templates() {
        return new Splitting(model, aiCores).templates();
    }

    public int percentOf(Template template) {
        return 100 * template.aiCores() / aiCores;
    }

    public boolean isShareable() {
        return model.shares() && largestShare().count() > 0;
    }
}
