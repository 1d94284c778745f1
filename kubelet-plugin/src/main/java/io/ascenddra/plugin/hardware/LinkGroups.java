package io.ascenddra.plugin.hardware;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/** Numbers the sets of chips that HCCS joins, from 0. */
final class LinkGroups {
    private LinkGroups() {}

    /** Each chip's group; empty where the HDK knows of no link, and the catalogue must decide. */
    static Map<Integer, Integer> of(List<Integer> chips, BiFunction<Integer, Integer, Optional<Boolean>> linked) {
        List<List<Integer>> groups = new ArrayList<>();
        Map<Integer, Integer> numbers = new HashMap<>();
        for (int chip : chips) {
            int number = 0;
            // Linked to every member, not just to one: a Box16 joins its two meshes by single links.
            while (number < groups.size()
                    && !groups.get(number).stream()
                            .allMatch(other -> linked.apply(chip, other).orElse(false))) {
                number++;
            }
            if (number == groups.size()) {
                groups.add(new ArrayList<>());
            }
            groups.get(number).add(chip);
            numbers.put(chip, number);
        }
        return groups.size() == chips.size() ? Map.of() : numbers;
    }
}
