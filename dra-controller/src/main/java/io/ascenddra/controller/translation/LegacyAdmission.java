package io.ascenddra.controller.translation;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.legacy.Marks;
import io.ascenddra.api.legacy.PodTemplates;
import io.ascenddra.api.legacy.Translation;
import io.ascenddra.api.legacy.Translator;
import io.ascenddra.api.legacy.dialects.HintKeys;
import io.ascenddra.api.legacy.dialects.Names;
import io.ascenddra.api.legacy.want.Fleet;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.admission.Review;
import io.ascenddra.controller.admission.Verdict;
import io.fabric8.kubernetes.client.KubernetesClient;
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
 * The rules for writes that name a legacy resource.
 *
 * @param fleet is asked once for each write
 */
public record LegacyAdmission(
        Settings settings, Supplier<Fleet> fleet, Predicate<String> schedulerIsThere, TemplateStore templates) {
    /** Where the ResourceClaimTemplates go. */
    public interface TemplateStore {
        void ensure(String namespace, String name, ObjectNode claim);
    }

    public static LegacyAdmission of(
            Settings settings, KubernetesClient client, FleetView view, ClaimTemplates templates) {
        return new LegacyAdmission(
                settings, view::fleet, new Schedulers(client, settings.legacy().schedulers()), templates::ensure);
    }

    public Verdict pod(Review review) {
        ObjectNode undone = Marks.undone((ObjectNode) review.object(), settings.legacy());
        Translation translation = translator(schedulerIsThere).translate(undone).orElse(null);
        if (translation == null) {
            return new Verdict(undone, List.of());
        }
        if (isUpdate(review)) {
            return new Verdict(Marks.likeBefore(translation, review.oldObject()), List.of());
        }
        if (!review.dryRun()) {
            translation.claims().forEach((name, claim) -> templates.ensure(review.namespace(), name, claim));
        }
        return new Verdict(Marks.marked(translation), translation.warnings());
    }

    /**
     * Volcano sums a Job's templates, and makes no pod while no node has that sum. The pods come through {@link #pod}
     * too, which makes their ResourceClaimTemplates and sees to their scheduler.
     */
    public Verdict volcanoJob(Review review) {
        JsonNode job = review.object().deepCopy();
        Set<String> warnings = new LinkedHashSet<>(HintKeys.notHonoured(job.path("metadata")));
        templatesOf(job).forEach((pointer, template) -> {
            JsonNode old = review.oldObject().at(pointer);
            // Volcano lets no template change, so a Job from before this driver stays as it is.
            if (!isUpdate(review) || Marks.recordOf(old).isPresent()) {
                translate(pointer, template, name -> true).ifPresent(translation -> {
                    template.removeAll().setAll(Marks.likeBefore(translation, old));
                    warnings.addAll(translation.warnings());
                });
            }
        });
        return new Verdict(job, isUpdate(review) ? List.of() : List.copyOf(warnings));
    }

    /** Other operators write such a sum into a PodGroup themselves. */
    public Verdict podGroup(Review review) {
        JsonNode group = review.object().deepCopy();
        if (group.at("/spec/minResources") instanceof ObjectNode least) {
            least.remove(least.propertyNames().stream()
                    .filter(new Names(settings.legacy())::has)
                    .toList());
        }
        return new Verdict(group, List.of());
    }

    /** Changes nothing, but tells whoever applies a workload what its controller would otherwise be told later. */
    public Verdict workload(Review review) {
        List<String> warnings = new ArrayList<>();
        templatesOf(review.object()).forEach((pointer, template) -> {
            if (!template.equals(review.oldObject().at(pointer))) {
                translate(pointer, template, schedulerIsThere)
                        .ifPresent(translation -> warnings.addAll(translation.warnings()));
            }
        });
        return new Verdict(null, warnings);
    }

    private Optional<Translation> translate(String pointer, ObjectNode template, Predicate<String> schedulers) {
        try {
            return translator(schedulers).translate(Marks.undone(template, settings.legacy()));
        } catch (RefusedException e) {
            throw e.in(PodTemplates.field(pointer));
        }
    }

    private static Map<String, ObjectNode> templatesOf(JsonNode workload) {
        Map<String, ObjectNode> templates = PodTemplates.in(workload);
        templates.values().removeIf(PodTemplates::optsOut);
        return templates;
    }

    private Translator translator(Predicate<String> schedulers) {
        return new Translator(settings, fleet.get(), Marks.TEMPLATE_PREFIX, schedulers);
    }

    private static boolean isUpdate(Review review) {
        return review.operation().equals("UPDATE");
    }
}
