package io.ascenddra.cli.convert;

import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One manifest.
 *
 * @param place its file and number, for messages
 * @param text its YAML as it was written, comments included; null if it was JSON or has been changed
 */
record Document(String place, JsonNode object, @Nullable String text) {
    static String place(String file, int index) {
        return file + ", document " + (index + 1);
    }
}
