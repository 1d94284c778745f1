package io.ascenddra.translation.pod;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.node.VendorChipNames;
import io.ascenddra.translation.vendor.ResourceNames;
import io.ascenddra.translation.vendor.VendorAnnotations;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The ways in which a manifest names a node's chips by id. None is honoured, since the scheduler chooses the chips. */
public final class ChipPins {
    public static final String VARIABLE = "ASCEND_RT_VISIBLE_DEVICES";

    private static final Pattern IDS = Pattern.compile("\\s*+\\d{1,9}+(\\s*+,\\s*+\\d{1,9}+)*+\\s*+");
    private static final String REMEDY = "to choose chips, use a claim with a selector on the attribute index";

    private ChipPins() {}

    /**
     * Huawei's plugin gives a pod the chips in the annotation that has its resource's name. A copy of a pod that has run
     * holds only a record there: HAMi's is JSON, and Huawei's stands beside {@link VendorChipNames#GIVEN}.
     */
    public static void refuseAnnotation(JsonNode pod, ResourceNames names) {
        Map<String, String> annotations = VendorAnnotations.text(pod.at("/metadata/annotations"));
        annotations.forEach((key, value) -> {
            if (names.has(key)
                    && !value.isBlank()
                    && !value.startsWith("[")
                    && !annotations.containsKey(VendorChipNames.GIVEN)) {
                throw new RefusedException(
                        "annotation %s pins the pod to '%.80s', which is not honoured; remove it, or, %s"
                                .formatted(key, value, REMEDY));
            }
        });
    }

    /**
     * Refuses a value of {@link #VARIABLE} that holds the host's ids. One that names all the container's chips and more gets
     * the warning that is returned.
     *
     * @param chips the most that the container can get
     */
    public static Optional<String> checkVariable(JsonNode container, long chips) {
        String value = container
                .path("env")
                .valueStream()
                .filter(variable -> variable.path("name").asString("").equals(VARIABLE))
                .map(variable -> variable.path("value").asString(""))
                .reduce("", (earlier, later) -> later);
        if (!IDS.matcher(value).matches()) {
            return Optional.empty();
        }
        Set<Integer> named = Stream.of(value.split(","))
                .map(id -> Integer.valueOf(id.strip()))
                .collect(toSet());
        long own = named.stream().filter(id -> id < chips).count();
        if (own == named.size()) {
            return Optional.empty();
        }
        String problem = "%s is '%.80s', but it counts the container's own chips from 0, and the container has %d"
                .formatted(VARIABLE, value, chips);
        if (own < chips) {
            throw new RefusedException(
                    "%s, so this pin is not honoured; remove the variable, or, %s".formatted(problem, REMEDY));
        }
        return Optional.of(problem + "; the other ids have no effect");
    }
}
