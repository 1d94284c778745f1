package io.ascenddra.cli.convert;

import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One manifest.
 *
 * @param place its file and number, for messages
 * @param text as it was written, comments included; null once it has been changed
 */
record Document(String place, JsonNode object, @Nullable String text) {}
