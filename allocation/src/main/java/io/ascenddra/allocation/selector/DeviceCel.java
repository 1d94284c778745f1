package io.ascenddra.allocation.selector;

import dev.cel.bundle.Cel;
import dev.cel.bundle.CelBuilder;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelFunctionDecl;
import dev.cel.common.CelOptions;
import dev.cel.common.CelOverloadDecl;
import dev.cel.common.types.SimpleType;
import dev.cel.extensions.CelExtensions;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelFunctionBinding;
import dev.cel.runtime.CelFunctionOverload;
import dev.cel.runtime.CelStandardFunctions;
import io.ascenddra.api.Driver;
import io.ascenddra.api.Quantities;
import io.ascenddra.api.node.DriverVersion;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceAttribute;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** The commonly used part of the CEL environment that Kubernetes gives to device selectors. */
final class DeviceCel {
    private static final int MOST_ITERATIONS = 10_000;
    private static final int LONGEST_PATTERN = 200;

    /** A quantity or a version. The only thing that selectors do with either is to compare it with another. */
    private record Ordered(BigDecimal rank) {
        static Ordered quantity(Quantity quantity) {
            return new Ordered(Quantities.amount(quantity).stripTrailingZeros());
        }

        static Ordered version(String text) {
            DriverVersion version = DriverVersion.parse(text);
            long release = (version.major() * 1_000_000L + version.minor()) * 1_000_000L + version.patch();
            return new Ordered(
                    BigDecimal.valueOf(2 * release + (version.preRelease().isEmpty() ? 1 : 0)));
        }
    }

    private DeviceCel() {}

    static Cel environment() {
        CelBuilder builder = CelFactory.plannerCelBuilder()
                .setOptions(CelOptions.current()
                        .enableHeterogeneousNumericComparisons(true)
                        .comprehensionMaxIterations(MOST_ITERATIONS)
                        .build())
                .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
                .addCompilerLibraries(CelExtensions.bindings(), CelExtensions.strings())
                .addRuntimeLibraries(CelExtensions.strings())
                .setStandardFunctions(CelStandardFunctions.newBuilder()
                        .excludeFunctions(CelStandardFunctions.StandardFunction.MATCHES)
                        .build())
                .addFunctionBindings(
                        CelFunctionBinding.from("matches", String.class, String.class, DeviceCel::matches),
                        CelFunctionBinding.from("matches_string", String.class, String.class, DeviceCel::matches))
                .addVar("device", SimpleType.DYN);
        addParser(builder, "quantity", text -> Ordered.quantity(new Quantity(text)));
        addParser(builder, "semver", Ordered::version);
        addComparison(builder, "compareTo", sign -> sign.longValue());
        addComparison(builder, "isGreaterThan", sign -> sign > 0);
        addComparison(builder, "isLessThan", sign -> sign < 0);
        return builder.build();
    }

    static Map<String, Object> variables(Device device) {
        return Map.of(
                "device",
                Map.of(
                        "driver", Driver.NAME,
                        "allowMultipleAllocations", Boolean.TRUE.equals(device.getAllowMultipleAllocations()),
                        "attributes", byDomain(device.getAttributes(), DeviceCel::value),
                        "capacity", byDomain(device.getCapacity(), capacity -> Ordered.quantity(capacity.getValue()))));
    }

    /** Unlike Go's, Java's RE2 bounds neither nested repeats nor nesting, so one pattern could end the process. */
    private static boolean matches(String text, String pattern) {
        if (pattern.length() > LONGEST_PATTERN || pattern.indexOf('{') != pattern.lastIndexOf('{')) {
            throw new IllegalArgumentException("the pattern may be too costly to run");
        }
        return com.google.re2j.Pattern.compile(pattern).matcher(text).find();
    }

    private static Object value(DeviceAttribute attribute) {
        if (attribute.getVersion() != null) {
            return Ordered.version(attribute.getVersion());
        }
        return attribute.getInt() != null ? attribute.getInt() : attribute.getString();
    }

    private static <T> Map<String, Map<String, Object>> byDomain(Map<String, T> named, Function<T, Object> value) {
        Map<String, Map<String, Object>> domains = new HashMap<>();
        named.forEach((name, item) -> {
            int slash = name.indexOf('/');
            domains.computeIfAbsent(slash < 0 ? Driver.NAME : name.substring(0, slash), domain -> new HashMap<>())
                    .put(name.substring(slash + 1), value.apply(item));
        });
        return domains;
    }

    private static void addParser(CelBuilder builder, String name, CelFunctionOverload.Unary<String> parse) {
        builder.addFunctionDeclarations(CelFunctionDecl.newFunctionDeclaration(
                        name, CelOverloadDecl.newGlobalOverload(name, SimpleType.DYN, SimpleType.STRING)))
                .addFunctionBindings(CelFunctionBinding.from(name, String.class, parse));
    }

    private static void addComparison(CelBuilder builder, String name, CelFunctionOverload.Unary<Integer> result) {
        builder.addFunctionDeclarations(CelFunctionDecl.newFunctionDeclaration(
                        name, CelOverloadDecl.newMemberOverload(name, SimpleType.DYN, SimpleType.DYN, SimpleType.DYN)))
                .addFunctionBindings(CelFunctionBinding.from(
                        name,
                        Ordered.class,
                        Ordered.class,
                        (one, other) -> result.apply(one.rank().compareTo(other.rank()))));
    }
}
