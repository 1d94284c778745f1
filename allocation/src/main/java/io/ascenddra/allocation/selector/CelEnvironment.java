package io.ascenddra.allocation.selector;

import com.github.zafarkhaja.semver.Version;
import dev.cel.bundle.Cel;
import dev.cel.bundle.CelBuilder;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelFunctionDecl;
import dev.cel.common.CelOptions;
import dev.cel.common.CelOverloadDecl;
import dev.cel.common.types.CelType;
import dev.cel.common.types.SimpleType;
import dev.cel.extensions.CelExtensions;
import dev.cel.extensions.CelStringExtensions;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelFunctionBinding;
import dev.cel.runtime.CelFunctionOverload;
import dev.cel.runtime.CelStandardFunctions;
import io.ascenddra.api.Quantities;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;

/** The part of Kubernetes' CEL environment for device selectors that this driver evaluates. */
final class CelEnvironment {
    /** A quantity, in a form that is equal for equal amounts. */
    record Amount(BigDecimal value) {
        Amount {
            value = value.stripTrailingZeros();
        }
    }

    private CelEnvironment() {}

    static Cel create() {
        CelBuilder cel = CelFactory.plannerCelBuilder()
                .setOptions(CelOptions.current()
                        .enableHeterogeneousNumericComparisons(true)
                        .comprehensionMaxIterations(EvaluationMonitor.MAX_COST)
                        .build())
                .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
                .setStandardFunctions(CelStandardFunctions.newBuilder()
                        .excludeFunctions(CelStandardFunctions.StandardFunction.MATCHES)
                        .build())
                .addCompilerLibraries(
                        CelExtensions.bindings(), CelExtensions.optional(), CelExtensions.comprehensions())
                .addRuntimeLibraries(CelExtensions.optional(), CelExtensions.comprehensions())
                .addVar("device", SimpleType.DYN);
        addStrings(cel);
        addQuantities(cel);
        addVersions(cel);
        addMethod(cel, "compareTo", Object.class, (one, other) -> (long) compare(one, other));
        addMethod(cel, "isGreaterThan", Object.class, (one, other) -> compare(one, other) > 0);
        addMethod(cel, "isLessThan", Object.class, (one, other) -> compare(one, other) < 0);
        return cel.build();
    }

    /** The library's {@code format}, {@code join} and {@code replace} can each make a string of any size in one call. */
    private static void addStrings(CelBuilder cel) {
        CelStringExtensions strings = CelExtensions.strings(EnumSet.complementOf(EnumSet.of(
                CelStringExtensions.Function.FORMAT,
                CelStringExtensions.Function.JOIN,
                CelStringExtensions.Function.REPLACE)));
        cel.addCompilerLibraries(strings).addRuntimeLibraries(strings);
        declareMethod(cel, "replace", 3);
        cel.addFunctionBindings(
                CelFunctionBinding.from("matches", String.class, String.class, BoundedFunctions::matches),
                CelFunctionBinding.from("matches_string", String.class, String.class, BoundedFunctions::matches),
                CelFunctionBinding.from(
                        "replace",
                        List.of(String.class, String.class, String.class),
                        texts -> BoundedFunctions.replace((String) texts[0], (String) texts[1], (String) texts[2])));
    }

    private static void addQuantities(CelBuilder cel) {
        addParser(cel, "quantity", text -> new Amount(Quantities.amount(new Quantity(text))));
        addGetter(cel, "asInteger", Amount.class, amount -> amount.value.longValueExact());
        addGetter(cel, "asApproximateFloat", Amount.class, amount -> amount.value.doubleValue());
        addMethod(cel, "add", Amount.class, (amount, other) -> new Amount(amount.value.add(number(other))));
        addMethod(cel, "sub", Amount.class, (amount, other) -> new Amount(amount.value.subtract(number(other))));
    }

    private static void addVersions(CelBuilder cel) {
        addParser(cel, "semver", text -> Version.parse(text).withoutBuildMetadata());
        addGetter(cel, "major", Version.class, Version::majorVersion);
        addGetter(cel, "minor", Version.class, Version::minorVersion);
        addGetter(cel, "patch", Version.class, Version::patchVersion);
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

    private static void addParser(CelBuilder cel, String name, CelFunctionOverload.Unary<String> parse) {
        cel.addFunctionDeclarations(CelFunctionDecl.newFunctionDeclaration(
                        name, CelOverloadDecl.newGlobalOverload(name, SimpleType.DYN, SimpleType.STRING)))
                .addFunctionBindings(CelFunctionBinding.from(name, String.class, parse));
    }

    private static <T> void addGetter(CelBuilder cel, String name, Class<T> type, CelFunctionOverload.Unary<T> get) {
        declareMethod(cel, name, 1);
        cel.addFunctionBindings(CelFunctionBinding.from(name, type, get));
    }

    private static <T> void addMethod(
            CelBuilder cel, String name, Class<T> type, CelFunctionOverload.Binary<T, Object> call) {
        declareMethod(cel, name, 2);
        cel.addFunctionBindings(CelFunctionBinding.from(name, type, Object.class, call));
    }

    private static void declareMethod(CelBuilder cel, String name, int operands) {
        cel.addFunctionDeclarations(CelFunctionDecl.newFunctionDeclaration(
                name,
                CelOverloadDecl.newMemberOverload(
                        name, SimpleType.DYN, Collections.<CelType>nCopies(operands, SimpleType.DYN))));
    }
}
