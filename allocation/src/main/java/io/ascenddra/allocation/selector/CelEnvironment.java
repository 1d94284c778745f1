package io.ascenddra.allocation.selector;

import com.github.zafarkhaja.semver.Version;
import dev.cel.bundle.Cel;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelOptions;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.navigation.CelNavigableAst;
import dev.cel.common.navigation.CelNavigableExpr;
import dev.cel.extensions.CelExtensions;
import dev.cel.extensions.CelStringExtensions;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelFunctionBinding;
import dev.cel.runtime.CelStandardFunctions;
import io.ascenddra.api.Quantities;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The part of Kubernetes' CEL environment for device selectors that this driver evaluates. */
final class CelEnvironment {
    /** Some macros copy their operand, so a short chain of them can expand exponentially. */
    private static final int MAX_NODES = 20_000;

    /** The variable, the namespaces of functions, and the types. */
    private static final Set<String> NAMES = Set.of(
            "device", "cel", "optional", "strings", "bool", "int", "uint", "double", "string", "bytes", "list", "map");

    /** A quantity, in a form that is equal for equal amounts. */
    record Amount(BigDecimal value) {
        Amount {
            value = value.stripTrailingZeros();
        }
    }

    private CelEnvironment() {}

    static Cel create() {
        // The library's format, join and replace can each make a string of any size in one call.
        CelStringExtensions strings = CelExtensions.strings(EnumSet.complementOf(EnumSet.of(
                CelStringExtensions.Function.FORMAT,
                CelStringExtensions.Function.JOIN,
                CelStringExtensions.Function.REPLACE)));
        return CelFactory.plannerCelBuilder()
                .setOptions(CelOptions.current()
                        .enableHeterogeneousNumericComparisons(true)
                        .maxParseExpressionNodeCount(MAX_NODES)
                        .comprehensionMaxIterations(EvaluationMonitor.MAX_COST)
                        .build())
                .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
                .setStandardFunctions(CelStandardFunctions.newBuilder()
                        .excludeFunctions(CelStandardFunctions.StandardFunction.MATCHES)
                        .build())
                .addCompilerLibraries(
                        CelExtensions.bindings(), CelExtensions.optional(), CelExtensions.comprehensions())
                .addRuntimeLibraries(CelExtensions.optional(), CelExtensions.comprehensions(), strings)
                .addFunctionBindings(
                        CelFunctionBinding.from("matches", String.class, String.class, BoundedFunctions::matches),
                        CelFunctionBinding.from(
                                "replace",
                                List.of(String.class, String.class, String.class),
                                texts -> BoundedFunctions.replace(
                                        (String) texts[0], (String) texts[1], (String) texts[2])),
                        CelFunctionBinding.from(
                                "quantity", String.class, text -> new Amount(Quantities.amount(new Quantity(text)))),
                        CelFunctionBinding.from("asInteger", Amount.class, amount -> amount.value.longValueExact()),
                        CelFunctionBinding.from(
                                "asApproximateFloat", Amount.class, amount -> amount.value.doubleValue()),
                        CelFunctionBinding.from(
                                "add",
                                Amount.class,
                                Object.class,
                                (amount, other) -> new Amount(amount.value.add(number(other)))),
                        CelFunctionBinding.from(
                                "sub",
                                Amount.class,
                                Object.class,
                                (amount, other) -> new Amount(amount.value.subtract(number(other)))),
                        CelFunctionBinding.from(
                                "semver",
                                String.class,
                                text -> Version.parse(text).withoutBuildMetadata()),
                        CelFunctionBinding.from("major", Version.class, Version::majorVersion),
                        CelFunctionBinding.from("minor", Version.class, Version::minorVersion),
                        CelFunctionBinding.from("patch", Version.class, Version::patchVersion),
                        CelFunctionBinding.from(
                                "compareTo", Object.class, Object.class, (one, other) -> (long) compare(one, other)),
                        CelFunctionBinding.from(
                                "isGreaterThan", Object.class, Object.class, (one, other) -> compare(one, other) > 0),
                        CelFunctionBinding.from(
                                "isLessThan", Object.class, Object.class, (one, other) -> compare(one, other) < 0))
                .build();
    }

    /** An unknown name, such as the {@code sets} of {@code sets.contains}, would otherwise fail like a missing attribute. */
    static boolean knowsEveryName(CelAbstractSyntaxTree ast) {
        Set<String> declared = new HashSet<>(NAMES);
        Set<String> used = new HashSet<>();
        CelNavigableAst.fromAst(ast)
                .getRoot()
                .allNodes()
                .map(CelNavigableExpr::expr)
                .forEach(node -> {
                    if (node.getKind() == CelExpr.ExprKind.Kind.IDENT) {
                        used.add(node.ident().name());
                    } else if (node.getKind() == CelExpr.ExprKind.Kind.COMPREHENSION) {
                        CelExpr.CelComprehension loop = node.comprehension();
                        declared.addAll(List.of(loop.iterVar(), loop.iterVar2(), loop.accuVar()));
                    }
                });
        return declared.containsAll(used);
    }

    private static BigDecimal number(Object value) {
        return value instanceof Long whole ? BigDecimal.valueOf(whole) : ((Amount) value).value;
    }

    private static int compare(Object one, Object other) {
        return Integer.signum(
                one instanceof Version version
                        ? version.compareTo((Version) other)
                        : ((Amount) one).value.compareTo(((Amount) other).value));
    }
}
