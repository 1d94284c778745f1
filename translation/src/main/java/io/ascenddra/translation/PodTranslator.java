package io.ascenddra.translation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.Digest;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.translation.claim.ClaimWriter;
import io.ascenddra.translation.pod.ChipIdReferences;
import io.ascenddra.translation.pod.ChipPins;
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
 * @param prefix the prefix of each ResourceClaimTemplate's name; the claim's digest follows it
 * @param schedulerIsThere whether a scheduler is installed; called only for HAMi's and for Volcano
 */
public record PodTranslator(
        Settings settings, ClusterHardware hardware, String prefix, Predicate<String> schedulerIsThere) {
    /** Above what a node can run: 16 chips hold 320 shares. Matching init containers takes quadratic time. */
    private static final int MAX_CONTAINERS = 512;

    private record ContainerClaim(
            ObjectNode container,
            VendorRequest request,
            VendorResources charged,
            ObjectNode claim,
            boolean finishesFirst) {
        /** As with a device plugin, an init container can reuse the chips of a container that runs later. */
        boolean canBeReusedBy(ContainerClaim init) {
            return claim.equals(init.claim)
                    || (request.isForCards()
                            && request.sizes().equals(init.request.sizes())
                            && request.count() >= init.request.count());
        }
    }

    /** Empty if the pod requests no NPU. The argument is not modified. */
    public Optional<Translation> translate(ObjectNode original) {
        return translate(original, PodTemplates.isQueuedByKueue(original));
    }

    /** {@code forKueue} is whether Kueue will count the pod's claims. */
    public Optional<Translation> translate(ObjectNode original, boolean forKueue) {
        ObjectNode pod = original.deepCopy();
        ResourceNames names = new ResourceNames(settings.legacy());
        Map<String, VendorResources> resources = new HashMap<>();
        for (ObjectNode container : PodTemplates.containers(pod)) {
            in(container, () -> VendorResources.read(container.path("resources"), names))
                    .ifPresent(found -> resources.put(nameOf(container), found));
        }
        if (resources.isEmpty()) {
            return Optional.empty();
        }
        PodStructure.check(pod);
        ChipPins.refuseAnnotation(pod, names);
        if (resources.size() > MAX_CONTAINERS) {
            throw new RefusedException("%d containers request NPUs, and the limit is %d; split the pod"
                    .formatted(resources.size(), MAX_CONTAINERS));
        }
        Set<String> initContainers = pod.at("/spec/initContainers")
                .valueStream()
                .filter(JsonNode::isObject)
                .map(PodTranslator::nameOf)
                .collect(toSet());
        Set<String> warnings = new LinkedHashSet<>();
        VendorAnnotations annotations = new VendorAnnotations(pod.path("metadata"), settings.legacy());
        List<ContainerClaim> containerClaims = new ArrayList<>();
        for (ObjectNode container : PodTemplates.containers(pod)) {
            VendorResources requested = resources.get(nameOf(container));
            if (requested != null) {
                Consumer<String> warn = text -> warnings.add("container " + nameOf(container) + ": " + text);
                containerClaims.add(in(
                        container,
                        () -> read(
                                container,
                                initContainers.contains(nameOf(container)),
                                requested,
                                forKueue,
                                new TranslationContext(settings, hardware, annotations, warn))));
            }
        }
        Map<String, ObjectNode> claims = attach(pod, containerClaims);
        warnings.addAll(annotations.warnings());
        warnings.addAll(ChipIdReferences.warnings(pod));
        warnings.addAll(VendorKeys.notHonoured(pod.path("metadata")));
        warnings.addAll(PodSpecCleanup.clear(pod, schedulerIsThere));
        Map<String, Map<String, Long>> charged = new TreeMap<>();
        containerClaims.forEach(
                containerClaim -> charged.put(nameOf(containerClaim.container), containerClaim.charged.byName()));
        OriginalRequest originalRequest = new OriginalRequest(charged)
                .roundedFrom(resources.entrySet().stream()
                        .collect(toMap(
                                Map.Entry::getKey, entry -> entry.getValue().byName())));
        return Optional.of(new Translation(
                pod,
                claims,
                containerClaims.stream().map(ContainerClaim::request).toList(),
                originalRequest,
                annotations.spent(),
                List.copyOf(warnings)));
    }

    private ContainerClaim read(
            ObjectNode container,
            boolean isInit,
            VendorResources resources,
            boolean forKueue,
            TranslationContext context) {
        TranslationContext.Meaning meaning = context.read(resources);
        VendorRequest request = meaning.request();
        ObjectNode claim =
                new ClaimWriter(settings, hardware, forKueue, context.warn()).write(request, resources.counter());
        if (container.at("/securityContext/privileged").asBoolean(false) && !request.isForCards()) {
            throw Privilege.refusalOfPartOfChip();
        }
        if (!request.isForCards()) {
            context.annotations().refuseMutex();
        }
        if (container.at("/resources/claims").isEmpty()) {
            ChipPins.checkVariable(container, request.count()).ifPresent(context.warn());
        }
        boolean finishesFirst = isInit && !isSidecar(container);
        for (String side : List.of("requests", "limits")) {
            if (container.path("resources").path(side) instanceof ObjectNode list
                    && list.remove(resources.byName().keySet()).isEmpty()) {
                container.withObjectProperty("resources").remove(side);
            }
        }
        return new ContainerClaim(container, request, meaning.charged(), claim, finishesFirst);
    }

    private Map<String, ObjectNode> attach(ObjectNode pod, List<ContainerClaim> containerClaims) {
        Map<String, ObjectNode> claims = new LinkedHashMap<>();
        Set<String> taken = pod.at("/spec/resourceClaims")
                .valueStream()
                .map(PodTranslator::nameOf)
                .collect(toSet());
        Iterator<String> freeNames = IntStream.iterate(0, nth -> nth + 1)
                .mapToObj(nth -> "npu-" + nth)
                .filter(name -> !taken.contains(name))
                .iterator();
        Map<String, ContainerClaim> reusable = new LinkedHashMap<>();
        List<ContainerClaim> initContainersLast = containerClaims.stream()
                .sorted(comparing(ContainerClaim::finishesFirst)
                        .thenComparing(containerClaim -> -containerClaim.request.count()))
                .toList();
        for (ContainerClaim containerClaim : initContainersLast) {
            String name = reusable.entrySet().stream()
                    .filter(entry ->
                            containerClaim.finishesFirst && entry.getValue().canBeReusedBy(containerClaim))
                    .map(Map.Entry::getKey)
                    .findFirst()
                    .orElseGet(() -> addClaim(pod, freeNames.next(), containerClaim.claim, claims));
            if (!isSidecar(containerClaim.container)) {
                reusable.putIfAbsent(name, containerClaim);
            }
            containerClaim
                    .container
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

    private static <T> T in(JsonNode container, Supplier<T> step) {
        try {
            return step.get();
        } catch (RefusedException e) {
            throw e.in("container " + nameOf(container));
        }
    }
}
