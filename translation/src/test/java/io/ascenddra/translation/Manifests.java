package io.ascenddra.translation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.input.StrictReader;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.translation.pod.Translation;
import io.ascenddra.translation.pod.TranslationMetadata;
import io.ascenddra.translation.request.ClusterHardware;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Builds legacy pods from short YAML, and summarizes their claims as text. {@code ~} stands for {@code huawei.com/}.
 */
public final class Manifests {
    private Manifests() {}

    public static ObjectNode yaml(String text) {
        return (ObjectNode) StrictReader.parse(text.replace("~", "huawei.com/").getBytes(UTF_8));
    }

    public static ObjectNode pod(String limits, String metadata) {
        return yaml("{metadata: {%s}, spec: {containers: [{name: main, resources: {limits: {%s}}}]}}"
                .formatted(requireNonNullElse(metadata, ""), limits));
    }

    static Translation translate(ObjectNode pod) {
        return translate(pod, Fixtures.DEFAULTS, ClusterHardware.UNKNOWN);
    }

    static Translation translate(ObjectNode pod, Settings settings, ClusterHardware hardware) {
        return new PodTranslator(settings, hardware, TranslationMetadata.TEMPLATE_PREFIX, "volcano"::equals)
                .translate(pod)
                .orElseThrow();
    }

    /** One line for each request: its alternatives, with " or " between. */
    static List<String> requests(Translation translation) {
        return translation.claims().values().stream()
                .flatMap(claim -> claim.at("/devices/requests")
                        .valueStream()
                        .map(request -> (request.has("exactly")
                                        ? Stream.of(request.get("exactly"))
                                        : request.get("firstAvailable").valueStream())
                                .map(alternative -> describe(alternative, claim))
                                .collect(joining(" or "))))
                .toList();
    }

    private static String describe(JsonNode alternative, JsonNode claim) {
        String type = alternative.path("deviceClassName").asString().substring("ascend-".length());
        return Stream.of(
                        Stream.of(alternative.path("count").asString(""), type),
                        alternative.at("/capacity/requests").valueStream().map(JsonNode::asString),
                        Stream.of(
                                type.equals("share")
                                        ? claim.at("/devices/config/0/opaque/parameters/policy")
                                                .asString()
                                        : ""),
                        alternative.findValuesAsString("expression").stream())
                .flatMap(Function.identity())
                .filter(word -> !word.isEmpty())
                .collect(joining(" "))
                .replaceAll("device\\.\\w+\\[\"npu.ascend-dra.io\"]\\.|\"", "")
                .replaceAll("\\.compareTo\\(quantity\\((\\w+)\\)\\) (\\S+) 0", " $2 $1");
    }
}
