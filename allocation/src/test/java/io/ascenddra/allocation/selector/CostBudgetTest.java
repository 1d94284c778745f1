package io.ascenddra.allocation.selector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.RefusedException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CostBudgetTest {
    @Test
    void budgetsThatShareTheirTimeEndTogether() {
        AtomicLong nanos = new AtomicLong();
        Supplier<CostBudget> budgets = CostBudget.sharingTime(nanos::get);
        budgets.get().spend(1_000_000);
        budgets.get().spend(1_000_000);

        nanos.set(Duration.ofSeconds(4).toNanos());
        assertThatThrownBy(() -> budgets.get().spend(1)).isInstanceOf(RefusedException.class);
    }

    @Test
    void aBudgetEndsAtItsCostLimit() {
        CostBudget budget = CostBudget.untimed();
        budget.spend(1_000_000);

        assertThatThrownBy(() -> budget.spend(1)).isInstanceOf(RefusedException.class);
    }

    @Test
    void anEvaluationEndsAtTheTimeLimitEvenWhereCelWouldSwallowTheError() {
        AtomicLong nanos = new AtomicLong();
        SelectorEvaluator evaluator = new SelectorEvaluator();
        SelectorInput device = new SelectorInput(Map.of(), Map.of(), false);
        String selector = IntStream.range(0, 200).boxed().toList() + ".all(a, a >= 0) || true";
        assertThat(evaluator.evaluate(selector, device, new CostBudget(1_000_000, nanos::get)))
                .isEqualTo(Match.YES);

        CostBudget slow = new CostBudget(
                1_000_000, () -> nanos.getAndAdd(Duration.ofSeconds(2).toNanos()));
        assertThatThrownBy(() -> evaluator.evaluate(selector, device, slow)).hasMessageContaining("or 3 s");
    }
}
