package io.ascenddra.controller.webhook;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.translation.OtherPlugins;
import io.ascenddra.translation.PodTranslator;
import io.ascenddra.translation.pod.PodSpecCleanup;
import io.ascenddra.translation.pod.PodTemplates;
import io.ascenddra.translation.pod.Translation;
import io.ascenddra.translation.pod.TranslationMetadata;
import io.ascenddra.translation.request.ClusterHardware;
import io.ascenddra.translation.vendor.ResourceNames;
import io.ascenddra.translation.vendor.VendorAnnotations;
import io.ascenddra.translation.vendor.VendorKeys;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Translates the pods and workloads that name another vendor's resources. It leaves alone those that only another
 * plugin's nodes can run.
 *
 * @param hardware is read once for each request
 */
public record TranslationMutator(
        Settings settings,
        Supplier<ClusterHardware> hardware,
        Predicate<String> schedulerExists,
        OtherPlugins others,
        TemplateStore templates) {
    /** Where the ResourceClaimTemplates go. */
    public interface TemplateStore {
        void ensure(String namespace, String name, ObjectNode claim);
    }

    public AdmissionResult pod(AdmissionRequest request) {
        ObjectNode undone = TranslationMetadata.undone((ObjectNode) request.object(), settings.legacy());
        Translation translation = (request.isUpdate()
                        ? translator(schedulerExists).translate(undone)
                        : translateNew(undone, schedulerExists))
                .orElse(null);
        if (translation == null) {
            if (!request.isUpdate()) {
                // Another plugin will run it, but it shares its Queue's limit with translated pods.
                VolcanoPodMutator.gate(undone);
            }
            return new AdmissionResult(undone, List.of());
        }
        if (request.isUpdate()) {
            return new AdmissionResult(TranslationMetadata.likeBefore(translation, request.oldObject()), List.of());
        }
        VolcanoPodMutator.prepare(translation.pod());
        if (!request.dryRun()) {
            translation.claims().forEach((name, claim) -> templates.ensure(request.namespace(), name, claim));
        }
        return new AdmissionResult(TranslationMetadata.marked(translation), translation.warnings());
    }

    /** Sees the pod after every mutation. Kubernetes calls a webhook again only if the pod matched it the first time. */
    public AdmissionResult finalPod(AdmissionRequest request) {
        if (translateNew((ObjectNode) request.object(), schedulerExists).isPresent()) {
            throw new RefusedException(
                    "another webhook added an NPU resource after ascend-dra had seen the pod, so no node would serve it; have that webhook add a claim, or give its configuration a name that sorts before ascend-dra");
        }
        return AdmissionResult.ALLOWED;
    }

    /**
     * Volcano sums a Job's templates, and makes no pod while no node has that sum. The pods come through {@link #pod}
     * too, which makes their ResourceClaimTemplates and checks their scheduler.
     */
    public AdmissionResult volcanoJob(AdmissionRequest request) {
        JsonNode job = request.object().deepCopy();
        Set<String> warnings = new LinkedHashSet<>(VendorKeys.notHonoured(job.path("metadata")));
        templatesOf(job).forEach((pointer, template) -> {
            JsonNode old = request.oldObject().at(pointer);
            // Volcano forbids changes to templates, so a Job that was created before this driver is not translated.
            if (!request.isUpdate() || TranslationMetadata.recordOf(old).isPresent()) {
                refuseNewSize(request);
                ObjectNode labelled = PodTemplates.withLabelsOf(request.isUpdate() ? old : job, template);
                translate(pointer, labelled, name -> true, request.isUpdate()).ifPresent(translation -> {
                    template.removeAll().setAll(TranslationMetadata.likeBefore(translation, old));
                    warnings.addAll(translation.warnings());
                });
            }
        });
        return new AdmissionResult(job, request.isUpdate() ? List.of() : List.copyOf(warnings));
    }

    /**
     * Huawei's operator gives a pod only its template's labels, so a share whose size is on the job would become cards. The
     * templates keep their resources: an AscendJob has no field for claims.
     */
    public AdmissionResult ascendJob(AdmissionRequest request) {
        JsonNode job = request.object().deepCopy();
        Set<String> warnings = new LinkedHashSet<>();
        templatesOf(job).forEach((pointer, template) -> {
            if (changesSize(request) || !template.equals(request.oldObject().at(pointer))) {
                ObjectNode labelled = PodTemplates.withLabelsOf(job, template);
                translate(pointer, labelled, schedulerExists, false).ifPresent(translation -> {
                    refuseNewSize(request);
                    template.setAll(labelled);
                    warnings.addAll(VendorKeys.notHonoured(job.path("metadata")));
                    warnings.addAll(translation.warnings());
                });
            }
        });
        return new AdmissionResult(job, List.copyOf(warnings));
    }

    private static boolean changesSize(AdmissionRequest job) {
        return job.isUpdate()
                && !VendorAnnotations.sizing(job.object()).equals(VendorAnnotations.sizing(job.oldObject()));
    }

    private static void refuseNewSize(AdmissionRequest job) {
        if (changesSize(job)) {
            throw new RefusedException(
                    "the labels %s size the Job's pods, whose templates cannot change; delete the Job and create it again"
                            .formatted(VendorAnnotations.sizing(job.object())));
        }
    }

    /** Other operators write such a sum into a PodGroup themselves. */
    public AdmissionResult podGroup(AdmissionRequest request) {
        JsonNode group = request.object().deepCopy();
        if (group.at("/spec/minResources") instanceof ObjectNode least && !others.aloneOffer(least.propertyNames())) {
            new ResourceNames(settings.legacy()).removeFrom(least);
        }
        return new AdmissionResult(group, List.of());
    }

    /** Changes nothing. It refuses a workload at apply if its pods would be refused later. */
    public AdmissionResult workload(AdmissionRequest request) {
        List<String> warnings = new ArrayList<>();
        templatesOf(request.object()).forEach((pointer, template) -> {
            if (!template.equals(request.oldObject().at(pointer))) {
                translate(pointer, template, schedulerExists, false)
                        .ifPresent(translation -> warnings.addAll(translation.warnings()));
            }
        });
        return new AdmissionResult(null, warnings);
    }

    /** {@code stored} is whether the object holds a translation already, which has to stay. */
    private Optional<Translation> translate(
            String pointer, ObjectNode template, Predicate<String> schedulers, boolean stored) {
        try {
            ObjectNode undone = TranslationMetadata.undone(template, settings.legacy());
            return stored ? translator(schedulers).translate(undone) : translateNew(undone, schedulers);
        } catch (RefusedException e) {
            throw e.in(PodTemplates.field(pointer));
        }
    }

    private Optional<Translation> translateNew(ObjectNode pod, Predicate<String> schedulers) {
        Supplier<Optional<Translation>> translation =
                () -> translator(schedulers).translate(pod).map(PodSpecCleanup::refuseNodeName);
        if (!others.canRun(pod)) {
            return translation.get();
        }
        try {
            return translation.get().filter(others::driverCanRun);
        } catch (RefusedException onlyTheirPluginAcceptsIt) {
            return Optional.empty();
        }
    }

    private static Map<String, ObjectNode> templatesOf(JsonNode workload) {
        Map<String, ObjectNode> templates = PodTemplates.in(workload);
        templates.values().removeIf(PodTemplates::optsOut);
        return templates;
    }

    private PodTranslator translator(Predicate<String> schedulers) {
        return new PodTranslator(settings, hardware.get(), TranslationMetadata.TEMPLATE_PREFIX, schedulers);
    }
}
