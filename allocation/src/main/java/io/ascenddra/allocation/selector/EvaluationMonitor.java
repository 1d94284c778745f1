package io.ascenddra.allocation.selector;

import dev.cel.common.ast.CelExpr;
import dev.cel.common.values.CelByteString;
import dev.cel.runtime.CelEvaluationListener;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Sees the result of every operation of one evaluation, to count its cost and to track unknown values. It stops an
 * operation by throwing, which CEL treats as an error. {@code false && error} is false, so a selector still has a
 * result wherever the stopped part cannot change it.
 */
final class EvaluationMonitor implements CelEvaluationListener {
    static final int MAX_COST = 100_000;

    /** In characters, with {@link #ELEMENT_SIZE} for each element. It bounds the work of any single operation. */
    static final int MAX_VALUE_SIZE = 32 << 10;

    private static final int ELEMENT_SIZE = 8;
    private static final int SIZE_PER_COST_UNIT = 64;

    /** These pass their operands on, or look one element up, without depending on the other values. */
    private static final Set<String> NAVIGATION =
            Set.of("_[_]", "_[?_]", "_?._", "_?_:_", "or", "orValue", "value", "hasValue");

    private final CostBudget budget;
    private final Set<Long> opaqueExpressions = new HashSet<>();
    private long cost;
    private boolean sawUnknown;
    private boolean tooCostly;

    /** The size of the value that is being measured, and whether it holds something unknown. */
    private long size;

    private boolean opaque;

    EvaluationMonitor(CostBudget budget) {
        this.budget = budget;
    }

    @Override
    public void callback(CelExpr expression, Object result) {
        size = 0;
        opaque = false;
        measure(result);
        long units = 1 + size / SIZE_PER_COST_UNIT;
        cost += units;
        budget.spend(units);
        tooCostly |= cost > MAX_COST || size > MAX_VALUE_SIZE;
        if (tooCostly) {
            throw new Stopped();
        }
        if (result == SelectorInput.UNKNOWN || inspectsUnknown(expression)) {
            sawUnknown = true;
            throw new Stopped();
        }
        if (opaque) {
            opaqueExpressions.add(expression.id());
        }
    }

    boolean sawUnknown() {
        return sawUnknown;
    }

    boolean isTooCostly() {
        return tooCostly;
    }

    private boolean inspectsUnknown(CelExpr expression) {
        if (opaqueExpressions.isEmpty() || expression.getKind() != CelExpr.ExprKind.Kind.CALL) {
            return false;
        }
        CelExpr.CelCall call = expression.call();
        return !NAVIGATION.contains(call.function())
                && Stream.concat(call.target().stream(), call.args().stream())
                        .anyMatch(operand -> opaqueExpressions.contains(operand.id()));
    }

    /** Gives up at the limit, since a list that holds another twice can be exponentially large. */
    private void measure(Object value) {
        size += ELEMENT_SIZE;
        opaque |= value == SelectorInput.UNKNOWN;
        if (value instanceof String text) {
            size += text.length();
        } else if (value instanceof CelByteString bytes) {
            size += bytes.size();
        } else if (value instanceof Optional<?> optional) {
            optional.ifPresent(this::measure);
        } else if (value instanceof Map<?, ?> map) {
            measureAll(map.keySet());
            measureAll(map.values());
        } else if (value instanceof Collection<?> list) {
            measureAll(list);
        }
    }

    private void measureAll(Collection<?> values) {
        for (Object value : values) {
            if (size > MAX_VALUE_SIZE) {
                return;
            }
            measure(value);
        }
    }

    private static final class Stopped extends RuntimeException {
        Stopped() {
            super("stopped", null, false, false);
        }
    }
}
