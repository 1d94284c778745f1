package io.ascenddra.translation.pod;

import io.ascenddra.api.node.VendorChipNames;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Warns of the uses of Huawei's chip annotations that the kubelet resolves before the chips are known. */
public final class ChipIdReferences {
    /** Each costs a search through its container. */
    private static final int MAX_VARIABLES = 8;

    private ChipIdReferences() {}

    /** For a pod whose containers have their claims. */
    public static List<String> warnings(JsonNode pod) {
        return PodTemplates.containers(pod).stream()
                .flatMap(container -> container
                        .path("env")
                        .valueStream()
                        .filter(variable -> VendorChipNames.isReadBy(
                                variable.at("/valueFrom/fieldRef/fieldPath").asString("")))
                        .limit(MAX_VARIABLES)
                        .flatMap(variable ->
                                problem(container, variable.path("name").asString("")).stream())
                        .map(text -> "container " + container.path("name").asString("") + ": " + text))
                .toList();
    }

    private static Optional<String> problem(JsonNode container, String variable) {
        if (container.at("/resources/claims").isEmpty()) {
            return Optional.of(
                    "%s may be empty, because the container requests no NPU; read the annotation from a downwardAPI volume"
                            .formatted(variable));
        }
        return container.toString().contains("$(" + variable + ")")
                ? Optional.of("$(%s) is expanded before the chips are known; read $%<s in a shell instead"
                        .formatted(variable))
                : Optional.empty();
    }
}
