package io.ascenddra.api.input;

import io.ascenddra.api.Bytes;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The keys and values that a document may have, as its record type declares them. */
public record Shape(Type type) {
    /** Every valid key's path. A list's items are {@code []} and a map's keys are {@code *}. */
    public List<String> paths() {
        List<String> paths = new ArrayList<>();
        collectPaths("", paths);
        return paths;
    }

    private void collectPaths(String path, List<String> paths) {
        if (is(List.class)) {
            element().collectPaths(path + "[]", paths);
        } else if (is(Map.class)) {
            element().collectPaths(child(path, "*"), paths);
        }
        for (RecordComponent field : fields()) {
            paths.add(child(path, field.getName()));
            of(field).collectPaths(child(path, field.getName()), paths);
        }
    }

    static Shape of(RecordComponent field) {
        return new Shape(field.getGenericType());
    }

    static String child(String path, String key) {
        return path.isEmpty() ? key : path + "." + key;
    }

    Class<?> raw() {
        return (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
    }

    boolean is(Class<?> kind) {
        return raw() == kind;
    }

    /** The shape of a list's items or of a map's values. */
    Shape element() {
        Type[] arguments = ((ParameterizedType) type).getActualTypeArguments();
        return new Shape(arguments[arguments.length - 1]);
    }

    /** Empty unless the type is written as a mapping with fixed keys. */
    List<RecordComponent> fields() {
        return raw().isRecord() && !is(Bytes.class) ? List.of(raw().getRecordComponents()) : List.of();
    }
}
