package io.ascenddra.cli.convert;

import java.util.regex.Pattern;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * Gives plain scalars the types that Kubernetes gives them. That is YAML 1.1, where {@code 0644} is octal and
 * {@code yes} is true. It differs from SnakeYAML's default: {@code y} and {@code n} are booleans, {@code 0o644} is
 * octal, and {@code 12:30}, dates and numbers beyond a double are strings.
 */
final class KubernetesResolver extends Resolver {
    private static final Pattern SHORT_BOOLEAN = Pattern.compile("[yYnN]");
    private static final Pattern INTEGER =
            Pattern.compile("[-+]?(0b_*[01][01_]*|0o?_*[0-7][0-7_]*|0x_*\\p{XDigit}[\\p{XDigit}_]*|0|[1-9][\\d_]*)");
    private static final Pattern DECIMAL =
            Pattern.compile("[-+]?(\\d[\\d_]*+(\\.[\\d_]*+)?|\\.\\d[\\d_]*+)([eE][-+]?\\d{1,2})?");
    private static final int MAX_NUMBER_LENGTH = 200;

    static final KubernetesResolver INSTANCE = new KubernetesResolver();

    private KubernetesResolver() {}

    @Override
    protected void addImplicitResolvers() {
        addImplicitResolver(Tag.BOOL, BOOL, "yYnNtTfFoO");
        addImplicitResolver(Tag.BOOL, SHORT_BOOLEAN, "yYnN");
        addImplicitResolver(Tag.INT, INTEGER, "-+0123456789", MAX_NUMBER_LENGTH);
        addImplicitResolver(Tag.FLOAT, DECIMAL, "-+0123456789.", MAX_NUMBER_LENGTH);
        addImplicitResolver(Tag.MERGE, MERGE, "<");
        addImplicitResolver(Tag.NULL, NULL, "~nN\0");
        addImplicitResolver(Tag.NULL, EMPTY, null);
    }
}
