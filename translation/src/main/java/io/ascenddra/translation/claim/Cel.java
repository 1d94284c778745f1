package io.ascenddra.translation.claim;

import static java.util.stream.Collectors.joining;

import io.ascenddra.api.Driver;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** Builds the CEL expressions of device selectors. The empty string matches every device. */
final class Cel {
    static final String ANY = "";

    private Cel() {}

    static String attribute(String name) {
        return "device.attributes[\"" + Driver.NAME + "\"]." + name;
    }

    static String capacity(String name, String comparison, Object amount) {
        return "device.capacity[\"%s\"].%s.compareTo(quantity(\"%s\")) %s 0"
                .formatted(Driver.NAME, name, amount, comparison);
    }

    /** A JSON string literal is also a valid CEL string literal. */
    static String oneOf(String name, Collection<String> values) {
        List<String> quoted =
                values.stream().map(JsonMapper.shared()::writeValueAsString).toList();
        return attribute(name) + (quoted.size() == 1 ? " == " + quoted.get(0) : " in " + quoted);
    }

    static String and(String... tests) {
        return Stream.of(tests).filter(test -> !test.isEmpty()).collect(joining(" && "));
    }

    /**
     * Matches a device that passes the test for its model. If one test covers all candidate models, the model check is
     * omitted.
     */
    static String byModel(Map<String, Set<String>> modelsByTest, Collection<String> candidates) {
        if (modelsByTest.size() == 1 && modelsByTest.values().iterator().next().containsAll(candidates)) {
            return modelsByTest.keySet().iterator().next();
        }
        return modelsByTest.entrySet().stream()
                .map(entry -> and(oneOf("model", entry.getValue()), entry.getKey()))
                .collect(joining(" || "));
    }

    static void add(Map<String, Set<String>> modelsByTest, String test, String model) {
        modelsByTest.computeIfAbsent(test, key -> new TreeSet<>()).add(model);
    }
}
