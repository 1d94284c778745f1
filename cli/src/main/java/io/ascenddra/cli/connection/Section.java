package io.ascenddra.cli.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ascenddra.api.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** A context, a cluster or a user of a kubeconfig, or a part of one. */
record Section(JsonNode fields) {
    static final Section EMPTY = new Section(JsonNodeFactory.instance.objectNode());

    Section with(ObjectNode overrides) {
        ObjectNode merged = overrides.objectNode();
        fields.forEachEntry(merged::set);
        return new Section(merged.setAll(overrides));
    }

    Section part(String field) {
        return new Section(fields.path(field));
    }

    Optional<String> text(String field) {
        return Optional.of(fields.path(field).asString("")).filter(text -> !text.isEmpty());
    }

    List<String> texts(String field) {
        return fields.path(field).valueStream().map(item -> item.asString("")).toList();
    }

    boolean isTrue(String field) {
        return fields.path(field).asBoolean(false);
    }

    /** The PEM text that {@code FIELD-data} holds in Base64, or else that of the file which the field names. */
    Optional<String> pem(String field) {
        try {
            return text(field + "-data")
                    .map(data -> new String(Base64.getDecoder().decode(data.replaceAll("\\s", "")), UTF_8))
                    .or(() -> file(field));
        } catch (IllegalArgumentException e) {
            throw new RefusedException("the kubeconfig's %s-data is not Base64; correct it".formatted(field));
        }
    }

    Optional<String> file(String field) {
        return text(field).map(file -> read(field, Path.of(file)));
    }

    static String read(String what, Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new RefusedException("cannot read the %s %s (%s); check the path and its permissions"
                    .formatted(what, file, e.getClass().getSimpleName()));
        }
    }
}
