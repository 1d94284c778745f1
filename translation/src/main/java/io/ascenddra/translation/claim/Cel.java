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

/** Pieces of a device selector. The empty text is the test that every device passes. */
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

    /** JSON's strings are CEL's too. */
    static String oneOf(String name, Collection<String> values) {
        List<String> quoted =
                values.stream().map(JsonMapper.shared()::writeValueAsString).toList();
        return attribute(name) + (quoted.size() == 1 ? " == " + quoted.get(0) : " in " + quoted);
    }

    static String and(String... tests) {
        return Stream.of(tests).filter(test -> !test.isEmpty()).collect(joining(" && "));
    }

    /** Passes a device whose model has a test that it passes. The models are left unsaid where nothing else is about. */
    static String byModel(Map<String, Set<String>> modelsByTest, Collection<String> about) {
        if (modelsByTest.size() == 1 && modelsByTest.values().iterator().next().containsAll(about)) {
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
