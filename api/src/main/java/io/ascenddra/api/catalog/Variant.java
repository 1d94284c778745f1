package io.ascenddra.api.catalog;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.Bytes;
import java.util.List;

/** A chip model with one core count and one memory size. Each is 0 if the catalogue does not list it. */
public record Variant(String name, Model model, int aiCores, Model.Memory memory) {
    /** Each combination of the model's core counts and memory sizes. A model that lists neither has one variant. */
    public static List<Variant> allOf(String name, Model model) {
        List<Model.Memory> sizes =
                model.memory().isEmpty() ? List.of(new Model.Memory(Bytes.ZERO, null)) : model.memory();
        List<Integer> cores = model.aiCores().isEmpty() ? List.of(0) : model.aiCores();
        return sizes.stream()
                .flatMap(size -> cores.stream().map(count -> new Variant(name, model, count, size)))
                .toList();
    }

    public Bytes reported() {
        return requireNonNullElse(memory.reported(), memory.nominal());
    }

    public Bytes usable() {
        return reported().minus(model.reservedMemory());
    }

    public Bytes largestShare() {
        return usable().roundedDownTo(Bytes.GIB);
    }

    /** The templates that fit this variant, smallest first. */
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
