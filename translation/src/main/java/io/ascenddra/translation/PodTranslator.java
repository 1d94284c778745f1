package io.ascenddra.translation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.Digest;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.translation.claim.ClaimWriter;
import io.ascenddra.translation.pod.OriginalRequest;
import io.ascenddra.translation.pod.PodSpecCleanup;
import io.ascenddra.translation.pod.PodStructure;
import io.ascenddra.translation.pod.PodTemplates;
import io.ascenddra.translation.pod.Privilege;
import io.ascenddra.translation.pod.Translation;
import io.ascenddra.translation.request.ClusterHardware;
import io.ascenddra.translation.request.VendorRequest;
import io.ascenddra.translation.vendor.ResourceNames;
import io.ascenddra.translation.vendor.TranslationContext;
import io.ascenddra.translation.vendor.VendorAnnotations;
import io.ascenddra.translation.vendor.VendorKeys;
import io.ascenddra.translation.vendor.VendorResources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Turns the resources of openFuyao, HAMi and Huawei's plugin into claims, one for each container.
 *
 * @param prefix starts the name of each ResourceClaimTemplate, which its content ends
 * @param schedulerIsThere is asked only about a scheduler other than the default
 */
public record PodTranslator(
        Settings settings, ClusterHardware fleet, String prefix, Predicate<String> schedulerIsThere) {
    /** More than one node can serve: 16 chips hold 320 shares. */
    private static final int MAX_CONTAINERS = 512;

    private record Asker(
            ObjectNode container,
            VendorRequest want,
            VendorResources charged,
            ObjectNode claim,
            boolean finishesFirst) {
        /** As with a device plugin, an init container borrows the chips of one that runs later. */
        boolean canLendTo(Asker init) {
            return claim.equals(init.claim)
                    || (want.isForCards()
                            && want.portions().equals(init.want.portions())
                            && want.count() >= init.want.count());
        }
    }

    /** Empty if it asks for no NPU. The argument is left as it is. */
    public Optional<Translation> translate(ObjectNode original) {
        ObjectNode pod = original.deepCopy();
        ResourceNames names = new ResourceNames(settings.legacy());
        Map<String, VendorResources> amounts = new HashMap<>();
        for (ObjectNode container : PodTemplates.containers(pod)) {
            in(container, () -> VendorResources.read(container.path("resources"), names))
                    .ifPresent(found -> amounts.put(nameOf(container), found));
        }
        if (amounts.isEmpty()) {
            return Optional.empty();
        }
        PodStructure.check(pod);
        if (amounts.size() > MAX_CONTAINERS) {
            throw new RefusedException("%d containers request NPUs, and the limit is %d; split the pod"
                    .formatted(amounts.size(), MAX_CONTAINERS));
        }
        Set<String> initContainers = pod.at("/spec/initContainers")
                .valueStream()
                .filter(JsonNode::isObject)
                .map(PodTranslator::nameOf)
                .collect(toSet());
        Set<String> warnings = new LinkedHashSet<>();
        VendorAnnotations hints = new VendorAnnotations(pod.path("metadata"), settings.legacy());
        List<Asker> askers = new ArrayList<>();
        for (ObjectNode container : PodTemplates.containers(pod)) {
            VendorResources asked = amounts.get(nameOf(container));
            if (asked != null) {
                Consumer<String> warn = text -> warnings.add("container " + nameOf(container) + ": " + text);
                askers.add(in(
                        container,
                        () -> read(
                                container,
                                initContainers.contains(nameOf(container)),
                                asked,
                                new TranslationContext(settings, fleet, hints, warn))));
            }
        }
        Map<String, ObjectNode> claims = attach(pod, askers);
        warnings.addAll(hints.warnings());
        warnings.addAll(VendorKeys.notHonoured(pod.path("metadata")));
        warnings.addAll(PodSpecCleanup.clear(pod, schedulerIsThere));
        Map<String, Map<String, Long>> charged = new TreeMap<>();
        askers.forEach(asker -> charged.put(nameOf(asker.container), asker.charged.byName()));
        OriginalRequest record = new OriginalRequest(charged)
                .roundedFrom(amounts.entrySet().stream()
                        .collect(toMap(
                                Map.Entry::getKey, entry -> entry.getValue().byName())));
        return Optional.of(new Translation(pod, claims, record, hints.spent(), List.copyOf(warnings)));
    }

    private Asker read(ObjectNode container, boolean isInit, VendorResources amounts, TranslationContext reading) {
        TranslationContext.Meaning meaning = reading.read(amounts);
        VendorRequest want = meaning.want();
        ObjectNode claim = new ClaimWriter(settings, fleet, reading.warn()).write(want, amounts.counter());
        if (container.at("/securityContext/privileged").asBoolean(false)) {
            Privilege.check(!want.isForCards(), want.count(), want.models(), fleet)
                    .ifPresent(reading.warn());
        }
        boolean finishesFirst = isInit && !isSidecar(container);
        for (String side : List.of("requests", "limits")) {
            if (container.path("resources").path(side) instanceof ObjectNode list
                    && list.remove(amounts.byName().keySet()).isEmpty()) {
                container.withObjectProperty("resources").remove(side);
            }
        }
        return new Asker(container, want, meaning.charged(), claim, finishesFirst);
    }

    private Map<String, ObjectNode> attach(ObjectNode pod, List<Asker> askers) {
        Map<String, ObjectNode> claims = new LinkedHashMap<>();
        Set<String> taken = pod.at("/spec/resourceClaims")
                .valueStream()
                .map(PodTranslator::nameOf)
                .collect(toSet());
        Iterator<String> freeNames = IntStream.iterate(0, nth -> nth + 1)
                .mapToObj(nth -> "npu-" + nth)
                .filter(name -> !taken.contains(name))
                .iterator();
        Map<String, Asker> lenders = new LinkedHashMap<>();
        List<Asker> lendersFirst = askers.stream()
                .sorted(comparing(Asker::finishesFirst).thenComparing(asker -> -asker.want.count()))
                .toList();
        for (Asker asker : lendersFirst) {
            String name = lenders.entrySet().stream()
                    .filter(lender -> asker.finishesFirst && lender.getValue().canLendTo(asker))
                    .map(Map.Entry::getKey)
                    .findFirst()
                    .orElseGet(() -> addClaim(pod, freeNames.next(), asker.claim, claims));
            if (!isSidecar(asker.container)) {
                lenders.putIfAbsent(name, asker);
            }
            asker.container
                    .withObjectProperty("resources")
                    .withArrayProperty("claims")
                    .addObject()
                    .put("name", name);
        }
        return claims;
    }

    private String addClaim(ObjectNode pod, String name, ObjectNode claim, Map<String, ObjectNode> claims) {
        ArrayNode podClaims = pod.withObjectProperty("spec").withArrayProperty("resourceClaims");
        String template = prefix + Digest.of(claim.toString().getBytes(UTF_8));
        podClaims.addObject().put("name", name).put("resourceClaimTemplateName", template);
        claims.put(template, claim);
        return name;
    }

    private static boolean isSidecar(JsonNode container) {
        return container.path("restartPolicy").asString("").equals("Always");
    }

    private static String nameOf(JsonNode container) {
        return container.path("name").asString("");
    }

    private static <T> T in(JsonNode container, Supplier<T> work) {
        try {
            return work.get();
        } catch (RefusedException e) {
            throw e.in("container " + nameOf(container));
        }
    }
}
