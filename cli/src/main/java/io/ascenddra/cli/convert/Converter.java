package io.ascenddra.cli.convert;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.translation.PodTranslator;
import io.ascenddra.translation.pod.PodSpecCleanup;
import io.ascenddra.translation.pod.PodTemplates;
import io.ascenddra.translation.pod.Translation;
import io.ascenddra.translation.pod.TranslationMetadata;
import io.ascenddra.translation.request.ClusterHardware;
import io.ascenddra.translation.vendor.ResourceNames;
import io.ascenddra.translation.vendor.VendorKeys;
import io.ascenddra.translation.vendor.VolcanoQueue;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Translates manifests with the webhook's rules. The ResourceClaimTemplates become part of the output, and the
 * controller does not manage them.
 */
final class Converter {
    private static final String RANK_TABLE_LABEL = "ring-controller.atlas";

    /** Their pods run in any namespace, and a pod can use only its own namespace's ResourceClaimTemplates. */
    private static final Set<String> CLUSTER_WIDE =
            Set.of("ClusterWorkflowTemplate", "ClusterServingRuntime", "ClusterTrainingRuntime");

    private final Settings settings;
    private final PodTranslator translator;
    private final Consumer<String> warn;
    private final Set<String> written = new HashSet<>();
    private final List<String> leftovers = new ArrayList<>();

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

    /** The legacy resources that remain in the documents so far. */
    List<String> leftovers() {
        return List.copyOf(leftovers);
    }

    private void convert(JsonNode object, List<JsonNode> templates) {
        if (isList(object)) {
            object.path("items").forEach(item -> convert(item, templates));
            return;
        }
        String name = nameOf(object);
        new VolcanoQueue(settings.legacy(), text -> warn.accept(name + ": " + text)).rewrite(object);
        ResourceNames names = new ResourceNames(settings.legacy());
        String remedy = Leftovers.BY_HAND;
        if (CLUSTER_WIDE.contains(object.path("kind").asString(""))) {
            remedy = Leftovers.CLUSTER_WIDE;
        } else if (object.path("apiVersion").asString("").startsWith("mindxdl.gitee.com/")) {
            remedy = Leftovers.NO_CLAIMS;
            sizeTemplates(object, name);
        } else {
            dropFromGang(object, names, name);
            JsonNode before = object.deepCopy();
            convertPods(object, names, name, templates);
            if (!object.equals(before) && !object.at("/spec/containers").isArray()) {
                VendorKeys.notHonoured(object.path("metadata")).forEach(text -> warn.accept(name + ": " + text));
            }
        }
        new Leftovers(names, remedy, text -> leftovers.add(name + ": " + text)).find(object);
    }

    /** For an AscendJob, whose pods the webhook will translate: checks them, and gives them the job's size labels. */
    private void sizeTemplates(JsonNode job, String name) {
        VendorKeys.notHonoured(job.path("metadata")).forEach(text -> warn.accept(name + ": " + text));
        PodTemplates.in(job).forEach((pointer, pod) -> {
            String place = name + ", " + PodTemplates.field(pointer);
            translate(job, pointer, pod, place).ifPresent(translation -> {
                pod.setAll(PodTemplates.withLabelsOf(job, pod));
                translation.warnings().forEach(text -> warn.accept(place + ": " + text));
            });
        });
    }

    /** Workflows and Ray's jobs mostly have only a {@code generateName}. */
    private static String nameOf(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        String name = metadata.path(metadata.hasNonNull("name") ? "name" : "generateName")
                .asString("");
        return (object.path("kind").asString("") + " " + name).strip();
    }

    /** Volcano admits no gang whose minimum has a resource that no node has. */
    private void dropFromGang(JsonNode object, ResourceNames names, String name) {
        String pointer = object.path("kind").asString("").equals("PodGroup")
                ? "/spec/minResources"
                : "/spec/runPolicy/schedulingPolicy/minResources";
        if (object.at(pointer) instanceof ObjectNode least && !PodTemplates.optsOut(object)) {
            least.propertyNames().stream()
                    .filter(names::has)
                    .forEach(resource -> warn.accept(
                            "%s: %s was removed from %s, since its pods now have claims; the minimum number of pods keeps the gang together"
                                    .formatted(name, resource, PodTemplates.field(pointer))));
            names.removeFrom(least);
        }
    }

    private void convertPods(JsonNode object, ResourceNames names, String name, List<JsonNode> templates) {
        BiConsumer<String, ObjectNode> assembled =
                (field, pod) -> convertPod(object, "", pod, name + ", " + field, templates);
        if (KServe.owns(object)) {
            KServe.forEachPod(object, assembled);
            return;
        }
        ArgoWorkflow.forEachPod(object, names, assembled);
        PodTemplates.in(object)
                .forEach((pointer, pod) -> convertPod(
                        object,
                        pointer,
                        pod,
                        pointer.isEmpty() ? name : name + ", " + PodTemplates.field(pointer),
                        templates));
    }

    private void convertPod(JsonNode owner, String pointer, ObjectNode pod, String place, List<JsonNode> templates) {
        String namespace = owner.at("/metadata/namespace").asString("");
        translate(owner, pointer, pod, place).ifPresent(translation -> {
            pod.removeAll().setAll(withoutSpentAnnotations(translation));
            PodSpecCleanup.keepInVolcanoGang(pod);
            translation.warnings().forEach(text -> warn.accept(place + ": " + text));
            if (owner.path("apiVersion").asString("").startsWith("ray.io/")) {
                warn.accept(
                        place
                                + ": KubeRay takes Ray's NPU resource from the limit that was removed; unless the group's rayStartParams.resources has it, add \"NPU\" there with the count");
            }
            translation.claims().forEach((template, claim) -> {
                if (written.add(namespace + "/" + template)) {
                    templates.add(inNamespace(Translation.template(template, claim), namespace));
                }
            });
        });
    }

    private Optional<Translation> translate(JsonNode owner, String pointer, ObjectNode pod, String place) {
        if (PodTemplates.optsOut(pod)) {
            return Optional.empty();
        }
        try {
            // The nearest owner decides, as a CronJob's jobTemplate does.
            ObjectNode labelled = pod;
            for (JsonPointer at = JsonPointer.compile(pointer).head(); at != null; at = at.head()) {
                labelled = PodTemplates.withLabelsOf(owner.at(at), labelled);
            }
            return translator
                    .translate(
                            TranslationMetadata.undone(labelled, settings.legacy()),
                            PodTemplates.isQueuedByKueue(owner) || PodTemplates.isQueuedByKueue(pod))
                    .map(PodSpecCleanup::refuseNodeName);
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
