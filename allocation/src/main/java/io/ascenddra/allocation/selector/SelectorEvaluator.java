package io.ascenddra.allocation.selector;

import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.cel.bundle.Cel;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelErrorCode;
import dev.cel.common.CelValidationException;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import io.ascenddra.api.RefusedException;
import java.util.Optional;

/** Evaluates one CEL selector as the scheduler will, within limits. It is safe to use from many threads. */
public final class SelectorEvaluator {
    /** The limits, for the message that refuses a selector. */
    public static final String LIMITS =
            "%d operations, values of %dKi, and patterns of %d characters with few nested repeats and only ASCII after (?i)"
                    .formatted(
                            EvaluationMonitor.MAX_COST,
                            EvaluationMonitor.MAX_VALUE_SIZE >> 10,
                            BoundedFunctions.MAX_PATTERN_LENGTH);

    /** Kubernetes' own limit. A mutating webhook sees a selector before Kubernetes has checked it. */
    private static final int MAX_LENGTH = 10 << 10;

    /** A program takes up to 100 bytes for each character of its source. */
    private static final int CACHED_CHARACTERS = 512 << 10;

    private static final int COMPILE_COST_PER_CHARACTER = 8;

    private final Cel cel = CelEnvironment.create();
    private final Cache<String, Optional<Compiled>> programs = CacheBuilder.newBuilder()
            .maximumWeight(CACHED_CHARACTERS)
            .<String, Optional<Compiled>>weigher((expression, program) -> expression.length() + 64)
            .build();

    /** One with an unknown name still has a result where its other terms decide, as for another driver's devices. */
    private record Compiled(CelRuntime.Program program, boolean knowsEveryName) {}

    /** Throws a {@link RefusedException} if the budget runs out. */
    public Match evaluate(String expression, SelectorInput device, CostBudget budget) {
        if (expression.length() > MAX_LENGTH) {
            return Match.TOO_COSTLY;
        }
        Optional<Compiled> program = programs.getIfPresent(expression);
        if (program == null) {
            budget.spend((long) COMPILE_COST_PER_CHARACTER * expression.length());
            program = compile(expression);
            programs.put(expression, program);
        }
        Match match = program.map(found -> run(found, device, new EvaluationMonitor(budget)))
                .orElse(Match.UNSUPPORTED);
        // CEL turns a refusal into an error value, so check the budget again.
        budget.spend(0);
        return match;
    }

    /** Kubernetes checks the types. The library's checker takes exponential time and memory on some short expressions. */
    private Optional<Compiled> compile(String expression) {
        try {
            CelAbstractSyntaxTree ast = cel.parse(expression).getAst();
            return Optional.of(new Compiled(cel.createProgram(ast), CelEnvironment.knowsEveryName(ast)));
        } catch (CelValidationException | CelEvaluationException | IllegalStateException | StackOverflowError e) {
            return Optional.empty();
        }
    }

    private static Match run(Compiled compiled, SelectorInput device, EvaluationMonitor monitor) {
        try {
            Object result = compiled.program.trace(device.variables, monitor);
            return result instanceof Boolean passes ? (passes ? Match.YES : Match.NO) : Match.FAILS;
        } catch (StackOverflowError e) {
            return Match.TOO_COSTLY;
        } catch (CelEvaluationException e) {
            if (monitor.isTooCostly()
                    || Throwables.getCausalChain(e).stream()
                            .anyMatch(BoundedFunctions.TooCostlyException.class::isInstance)) {
                return Match.TOO_COSTLY;
            }
            if (!compiled.knowsEveryName) {
                return Match.UNSUPPORTED;
            }
            if (monitor.sawUnknown()) {
                return Match.MAYBE;
            }
            return e.getErrorCode() == CelErrorCode.ATTRIBUTE_NOT_FOUND ? Match.FAILS : Match.UNSUPPORTED;
        }
    }
}
