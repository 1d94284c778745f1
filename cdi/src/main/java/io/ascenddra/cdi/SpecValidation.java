package io.ascenddra.cdi;

final class SpecValidation {
    private SpecValidation() {}

    static void require(boolean holds, String problem, Object subject) {
        if (!holds) {
            throw new IllegalArgumentException("invalid CDI spec: " + problem + ": " + subject);
        }
    }

    static void requireAbsolute(String path) {
        require(path.startsWith("/"), "a path is not absolute", path);
    }
}
