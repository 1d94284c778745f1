package io.ascenddra.api.legacy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toMap;

import io.ascenddra.api.Digest;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.legacy.claims.ClaimWriter;
import io.ascenddra.api.legacy.dialects.Amounts;
import io.ascenddra.api.legacy.dialects.HintKeys;
import io.ascenddra.api.legacy.dialects.Hints;
import io.ascenddra.api.legacy.dialects.Names;
import io.ascenddra.api.legacy.dialects.Reading;
import io.ascenddra.api.legacy.want.Fleet;
import io.ascenddra.api.legacy.want.Want;
import io.ascenddra.api.settings.Settings;
import java.util.ArrayList;
import java.util.HashMap;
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
public record Translator(Settings settings, Fleet fleet, String prefix, Predicate<String> schedulerIsThere) {
    private record Asker(ObjectNode container, Want want, Amounts charged, ObjectNode claim, boolean finishesFirst) {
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
        Names names = new Names(settings.legacy());
        Map<String, Amounts> amounts = new HashMap<>();
        for (ObjectNode container : PodTemplates.containers(pod)) {
            in(container, () -> Amounts.read(container.path("resources"), names))
                    .ifPresent(found -> amounts.put(nameOf(container), found));
        }
        if (amounts.isEmpty()) {
            return Optional.empty();
        }
        Set<String> warnings = new LinkedHashSet<>();
        Hints hints = new Hints(pod.path("metadata"), settings.legacy());
        List<Asker> askers = new ArrayList<>();
        for (ObjectNode container : PodTemplates.containers(pod)) {
            Amounts asked = amounts.get(nameOf(container));
            if (asked != null) {
                Consumer<String> warn = text -> warnings.add("container " + nameOf(container) + ": " + text);
                askers.add(in(container, () -> read(pod, container, asked, new Reading(settings, fleet, hints, warn))));
            }
        }
        Map<String, ObjectNode> claims = attach(pod, askers);
        warnings.addAll(hints.warnings());
        warnings.addAll(HintKeys.notHonoured(pod.path("metadata")));
        warnings.addAll(Leftovers.clear(pod, schedulerIsThere));
        Map<String, Map<String, Long>> charged = new TreeMap<>();
        askers.forEach(asker -> charged.put(nameOf(asker.container), asker.charged.byName()));
        OriginalRequest record = new OriginalRequest(charged)
                .roundedFrom(amounts.entrySet().stream()
                        .collect(toMap(
                                Map.Entry::getKey, entry -> entry.getValue().byName())));
        return Optional.of(new Translation(pod, claims, record, hints.spent(), List.copyOf(warnings)));
    }

    private Asker read(ObjectNode pod, ObjectNode container, Amounts amounts, Reading reading) {
        Reading.Meaning meaning = reading.read(amounts);
        Want want = meaning.want();
        ObjectNode claim = new ClaimWriter(settings, fleet, reading.warn()).write(want, amounts.counter());
        if (container.at("/securityContext/privileged").asBoolean(false)) {
            Privilege.check(!want.isForCards(), want.count(), want.models(), fleet)
                    .ifPresent(reading.warn());
        }
        boolean finishesFirst =
                pod.at("/spec/initContainers").valueStream().anyMatch(container::equals) && !isSidecar(container);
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
        Map<String, Asker> lenders = new LinkedHashMap<>();
        List<Asker> lendersFirst = askers.stream()
                .sorted(comparing(Asker::finishesFirst).thenComparing(asker -> -asker.want.count()))
                .toList();
        for (Asker asker : lendersFirst) {
            String name = lenders.entrySet().stream()
                    .filter(lender -> asker.finishesFirst && lender.getValue().canLendTo(asker))
                    .map(Map.Entry::getKey)
                    .findFirst()
                    .orElseGet(() -> addClaim(pod, asker.claim, claims));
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

    private String addClaim(ObjectNode pod, ObjectNode claim, Map<String, ObjectNode> claims) {
        ArrayNode own = pod.withObjectProperty("spec").withArrayProperty("resourceClaims");
        List<String> taken = own.findValuesAsString("name");
        String name = IntStream.iterate(0, nth -> nth + 1)
                .mapToObj(nth -> "npu-" + nth)
                .filter(free -> !taken.contains(free))
                .findFirst()
                .orElseThrow();
        String template = prefix + Digest.of(claim.toString().getBytes(UTF_8));
        own.addObject().put("name", name).put("resourceClaimTemplateName", template);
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
