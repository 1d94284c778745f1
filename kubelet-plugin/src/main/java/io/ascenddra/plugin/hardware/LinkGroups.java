package io.ascenddra.plugin.hardware;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/** Groups the chips that are connected by HCCS, and numbers the groups from 0. */
final class LinkGroups {
    private LinkGroups() {}

    /** Each chip's group. Empty if the HDK reports no link; the catalogue then defines the groups. */
    static Map<Integer, Integer> of(List<Integer> chips, BiFunction<Integer, Integer, Optional<Boolean>> linked) {
        List<List<Integer>> groups = new ArrayList<>();
        Map<Integer, Integer> numbers = new HashMap<>();
        for (int chip : chips) {
            int number = 0;
            // A chip must be linked to every member, because a Box16 also has single links between its two meshes.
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
