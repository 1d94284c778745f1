package io.ascenddra.translation.pod;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.ascenddra.api.Driver;
import io.ascenddra.api.RefusedException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * The legacy resources that translation removed from a pod, stored in an immutable annotation. A ResourceQuota on a
 * legacy resource is charged from this record.
 *
 * @param containers by container, then by the resource's full name, in that resource's own unit
 * @param written the same before rounding, for the containers where that differs
 */
public record OriginalRequest(
        int version,
        Map<String, Map<String, Long>> containers,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Map<String, Long>> written) {
    public static final String ANNOTATION = Driver.NAME + "/translated";
    private static final int VERSION = 1;
    private static final long MAX_AMOUNT = 1L << 40;
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
            .build();

    public OriginalRequest {
        written = requireNonNullElse(written, Map.of());
    }

    public OriginalRequest(Map<String, Map<String, Long>> containers) {
        this(VERSION, containers, Map.of());
    }

    public OriginalRequest roundedFrom(Map<String, Map<String, Long>> requested) {
        Map<String, Map<String, Long>> differing = new TreeMap<>(requested);
        differing.entrySet().removeAll(containers.entrySet());
        return new OriginalRequest(version, containers, differing);
    }

    Map<String, Long> requestedBy(String container) {
        return written.getOrDefault(container, containers.getOrDefault(container, Map.of()));
    }

    /** Empty for a pod that was not translated. */
    public static Optional<OriginalRequest> of(Map<String, String> annotations) {
        return Optional.ofNullable(annotations.get(ANNOTATION)).map(OriginalRequest::parse);
    }

    static OriginalRequest parse(String text) {
        try {
            OriginalRequest request = JSON.readValue(text, OriginalRequest.class);
            if (request != null && request.isValid()) {
                return request;
            }
        } catch (JacksonException e) {
            throw unreadable();
        }
        throw unreadable();
    }

    public String text() {
        return JSON.writeValueAsString(this);
    }

    private boolean isValid() {
        return version == VERSION
                && containers != null
                && Stream.concat(containers.values().stream(), written.values().stream())
                        .allMatch(amounts -> amounts != null
                                && amounts.values().stream()
                                        .allMatch(amount -> amount != null && amount >= 0 && amount <= MAX_AMOUNT));
    }

    private static RefusedException unreadable() {
        return new RefusedException(
                "annotation " + ANNOTATION + " is not in the format that this driver writes; remove it");
    }
}
