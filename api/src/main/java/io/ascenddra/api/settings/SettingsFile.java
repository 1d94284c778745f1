package io.ascenddra.api.settings;

import static java.util.Objects.requireNonNull;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.input.Spelling;
import io.ascenddra.api.input.StrictReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Applies an administrator's settings to the built-in ones. Mappings are merged, and other values are replaced. */
public final class SettingsFile {
    /** The size limit of a ConfigMap. */
    private static final int LIMIT = 1 << 20;

    private SettingsFile() {}

    /** Settings to serve devices with. If their prices are wrong they have none, and {@code priceError} says why. */
    public record Usable(Settings settings, Optional<String> priceError) {}

    public static Settings read(Path file) {
        return read(file, SettingsFile::parse);
    }

    public static Usable readUsable(Path file) {
        return read(file, SettingsFile::parseUsable);
    }

    private static <T> T read(Path file, Function<byte[], T> parser) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] text = in.readNBytes(LIMIT + 1);
            if (text.length > LIMIT) {
                throw new RefusedException("larger than 1Mi, which is the limit for settings; check the path");
            }
            return parser.apply(text);
        } catch (IOException e) {
            throw new RefusedException("cannot read the settings %s (%s); check the path".formatted(file, e));
        } catch (RefusedException e) {
            throw e.in("settings " + file);
        }
    }

    public static Settings parse(byte[] text) {
        return withChanges(StrictReader.parse(text));
    }

    public static Usable parseUsable(byte[] text) {
        try {
            return new Usable(parse(text), Optional.empty());
        } catch (RefusedException e) {
            if (!(StrictReader.parse(text) instanceof ObjectNode changes)) {
                throw e;
            }
            return new Usable(withChanges(changes.without("prices")), Optional.ofNullable(e.getMessage()));
        }
    }

    private static Settings withChanges(JsonNode changes) {
        JsonNode builtIn = merge(merge(resource("defaults.yaml"), resource("models.yaml")), resource("legacy.yaml"));
        checkModelNames(changes.path("models"), builtIn.path("models").propertyNames());
        return StrictReader.read(merge(builtIn, changes), Settings.class);
    }

    /** Without this check, a misspelt model would be read as a new model and refused for its missing keys. */
    private static void checkModelNames(JsonNode models, Collection<String> builtIn) {
        for (String name : models.propertyNames()) {
            if (!builtIn.contains(name) && !models.path(name).has("chipNames")) {
                throw new RefusedException(
                        "models.%s: not a built-in model (the nearest is %s); a new one needs chipNames"
                                .formatted(name, Spelling.nearest(name, builtIn)));
            }
        }
    }

    private static JsonNode merge(JsonNode base, JsonNode change) {
        if (!(base instanceof ObjectNode merged) || !change.isObject()) {
            // A key whose children are all commented out is null, and keeps its default.
            return change.isNull() && !base.isMissingNode() ? base : change;
        }
        change.forEachEntry((key, value) -> merged.set(key, merge(merged.path(key), value)));
        return merged;
    }

    private static JsonNode resource(String name) {
        try (InputStream in = requireNonNull(SettingsFile.class.getResourceAsStream(name), name)) {
            return StrictReader.parse(in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
