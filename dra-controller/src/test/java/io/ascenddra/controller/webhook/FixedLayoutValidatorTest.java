package io.ascenddra.controller.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.controller.TestClaims;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FixedLayoutValidatorTest {
    private static final RequestResolver RESOLVER = TestClaims.resolver(
            Map.of("quarter", TestClaims.classSelecting("npu.type == 'partition' && npu.template == 'vir05_1c_8g'")));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            share     | ""          | true                                                                     | true
            partition | ""          | npu.model == '910B4'                                                     | true
            partition | ""          | npu.template == 'vir05_1c_8g'                                            | false
            share     | ""          | device.capacity['npu.ascend-dra.io'].cores.compareTo(quantity('9')) >= 0 | false
            share     | memory: 2Gi | true                                                                     | false
            quarter   | ""          | true                                                                     | false
            card      | ""          | true                                                                     | false
            gpu       | ""          | true                                                                     | false
            """)
    void partOfAChipNeedsASize(String deviceClass, String capacities, String condition, boolean refused) {
        Demand demand = RESOLVER.resolve(
                Demand.of(TestClaims.claim("c", TestClaims.ask(deviceClass, 1, capacities, condition))),
                new CostBudget());

        assertThat(String.valueOf(catchThrowable(() -> FixedLayoutValidator.check(demand))))
                .contains(refused ? "choose the size with a selector" : "null");
    }
}
