package io.ascenddra.api.node;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * A vNPU that exists on a chip.
 *
 * @param group its vGroup, on chips that have them
 * @param foreign whether a program other than this driver created it
 */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Vnpu(
        int chip, int id, String template, @Nullable Integer group, boolean foreign) {}
