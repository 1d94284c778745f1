package io.ascenddra.cli.convert;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.translation.PodTranslator;
import io.ascenddra.translation.pod.PodSpecCleanup;
import io.ascenddra.translation.pod.PodTemplates;
import io.ascenddra.translation.pod.Translation;
import io.ascenddra.translation.pod.TranslationMetadata;
import io.ascenddra.translation.request.ClusterHardware;
import io.ascenddra.translation.vendor.VolcanoQueue;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Translates manifests with the webhook's rules. The ResourceClaimTemplates become part of the output, and the
 * controller does not manage them.
 */
final class Converter {
    private static final String RANK_TABLE_LABEL = "ring-controller.atlas";

    private final Settings settings;
    private final PodTranslator translator;
    private final Consumer<String> warn;
    private final Set<String> written = new HashSet<>();

    Converter(Settings settings, ClusterHardware hardware, Consumer<String> warn) {
        this.settings = settings;
        this.warn = warn;
        // The output may be applied to any cluster, so only HAMi's scheduler, which is removed with HAMi, is replaced.
        translator = new PodTranslator(
                settings, hardware, "npu-", scheduler -> !scheduler.equals(PodSpecCleanup.HAMI_SCHEDULER));
    }

    static boolean isList(JsonNode object) {
        return object.path("kind").asString("").endsWith("List")
                && object.path("items").isArray();
    }

    /** Returns the templates that the document needs and that are not yet in the output, followed by the document. */
    List<Document> convert(Document document) {
        JsonNode object = document.object().deepCopy();
        List<JsonNode> result = new ArrayList<>();
        try {
            convert(object, result);
        } catch (RefusedException e) {
            throw e.in(document.place());
        }
        if (object.equals(document.object())) {
            return List.of(document);
        }
        result.add(object);
        return result.stream()
                .map(each -> new Document(document.place(), each, null))
                .toList();
    }

    private void convert(JsonNode object, List<JsonNode> templates) {
        if (isList(object)) {
            object.path("items").forEach(item -> convert(item, templates));
            return;
        }
        String name = object.path("kind").asString("") + " "
                + object.at("/metadata/name").asString("");
        new VolcanoQueue(settings.legacy(), text -> warn.accept(name + ": " + text)).rewrite(object);
        String namespace = object.at("/metadata/namespace").asString("");
        PodTemplates.in(object).forEach((pointer, pod) -> {
            String place = pointer.isEmpty() ? name : name + ", " + PodTemplates.field(pointer);
            translate(pod, PodTemplates.isQueuedByKueue(object) || PodTemplates.isQueuedByKueue(pod), place)
                    .ifPresent(translation -> {
                        pod.removeAll().setAll(withoutSpentAnnotations(translation));
                        PodSpecCleanup.keepInVolcanoGang(pod);
                        translation.warnings().forEach(text -> warn.accept(place + ": " + text));
                        translation.claims().forEach((template, claim) -> {
                            if (written.add(namespace + "/" + template)) {
                                templates.add(inNamespace(Translation.template(template, claim), namespace));
                            }
                        });
                    });
        });
    }

    private Optional<Translation> translate(ObjectNode pod, boolean forKueue, String place) {
        try {
            return PodTemplates.optsOut(pod)
                    ? Optional.empty()
                    : translator.translate(TranslationMetadata.undone(pod, settings.legacy()), forKueue);
        } catch (RefusedException e) {
            throw e.in(place);
        }
    }

    /**
     * Keeps the labels, because a selector may use them. A pod in a rank table gets the translated label, so that the
     * controller annotates it with its cards.
     */
    private static ObjectNode withoutSpentAnnotations(Translation translation) {
        ObjectNode pod = translation.pod();
        if (pod.at("/metadata/annotations") instanceof ObjectNode annotations
                && annotations.remove(translation.spentKeys()).isEmpty()) {
            pod.withObjectProperty("metadata").remove("annotations");
        }
        if (pod.at("/metadata/labels") instanceof ObjectNode labels && labels.has(RANK_TABLE_LABEL)) {
            labels.put(TranslationMetadata.LABEL, "true");
        }
        return pod;
    }

    private static ObjectNode inNamespace(ObjectNode template, String namespace) {
        if (!namespace.isEmpty()) {
            template.withObjectProperty("metadata").put("namespace", namespace);
        }
        return template;
    }
}
