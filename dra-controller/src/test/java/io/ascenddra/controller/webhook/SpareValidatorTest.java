package io.ascenddra.controller.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.NpuClass;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.controller.TestClaims;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpareValidatorTest {
    private static final String SPARE = "deviceClassName: spare, capacity: {requests: {memory: 4Gi}}";
    private static final String EITHER =
            "{name: a, firstAvailable: [{name: own, deviceClassName: card}, {name: lent, " + SPARE + "}]}";
    private static final RequestResolver RESOLVER = TestClaims.resolver(Map.of(
            "any", TestClaims.classSelecting("npu.type != 'withheld'"),
            "small", TestClaims.deviceClass("spare", "kind: ClassRules, max: {memory: 2Gi}"),
            "urgent", TestClaims.deviceClass("spare", "kind: ShareConfig, latencySensitive: true")));

    private static String refusal(boolean lending, boolean dynamic, String requests, String parameters) {
        ResourceClaim claim =
                TestClaims.claimOf("c", "requests: [%s], %s".formatted(requests, TestClaims.config(parameters)));
        return String.valueOf(catchThrowable(() -> new SpareValidator(RESOLVER, lending, dynamic)
                .checkClaim(claim.getSpec(), RESOLVER.resolve(Demand.of(claim), CostBudget.untimed()))));
    }

    private static String request(String name, String fields) {
        return "{name: %s, exactly: {%s}}".formatted(name, fields);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            spare  | memory: 4Gi               | ''                  | ''                     | null
            spare  | memory: 4Gi, processes: 8 | count: 2            | policy: best-effort    | null
            spare  | ''                        | ''                  | ''                     | add capacity.requests.memory
            spare  | memory: 4Gi, cores: 1     | ''                  | ''                     | cannot honour capacity.requests.cores
            spare  | memory: 4Gi, aiCores: 1   | ''                  | ''                     | has no aiCores
            spare  | memory: 4Gi               | adminAccess: true   | ''                     | cannot honour adminAccess
            spare  | memory: 4Gi               | allocationMode: All | ''                     | cannot honour allocationMode All
            spare  | memory: 4Gi               | ''                  | policy: fixed-share    | cannot honour policy fixed-share
            spare  | memory: 4Gi               | ''                  | lend: false            | cannot honour lend: false
            urgent | memory: 4Gi               | ''                  | ''                     | cannot honour latencySensitive
            small  | memory: 2Gi               | ''                  | ''                     | null
            small  | memory: 4Gi               | ''                  | ''                     | the class's maximum is 2Gi
            any    | memory: 4Gi               | ''                  | ''                     | class any selects both
            share  | memory: 4Gi, cores: 1     | ''                  | lend: false            | null
            """)
    void refusesWhatSpareCapacityCannotHonour(
            String deviceClass, String amounts, String more, String parameters, String expected) {
        String fields = "deviceClassName: %s, capacity: {requests: {%s}}, %s".formatted(deviceClass, amounts, more);

        assertThat(refusal(
                        true,
                        true,
                        request("a", fields),
                        parameters.isEmpty() ? "" : "kind: ShareConfig, " + parameters))
                .contains(expected);
    }

    @Test
    void whereNothingIsLentOnlyRequestsForSpareCapacityAreRefused() {
        assertThat(refusal(false, true, request("a", SPARE), "")).contains("lending is off");
        assertThat(refusal(true, false, request("a", SPARE), "")).contains("fixed layout");
        assertThat(refusal(false, true, request("a", "deviceClassName: any"), ""))
                .isEqualTo("null");
    }

    @Test
    void onlyAPodsOneRequestMayHaveAlternativesOfOtherKinds() {
        assertThat(refusal(true, true, EITHER + "," + request("b", "deviceClassName: gpu"), ""))
                .isEqualTo("null");
        assertThat(refusal(true, true, request("a", SPARE) + "," + request("b", SPARE), ""))
                .isEqualTo("null");
        assertThat(refusal(true, true, EITHER + "," + request("b", SPARE), "")).contains("no other kind of NPU");
        assertThat(refusal(true, true, request("a", SPARE) + "," + request("b", "deviceClassName: card"), ""))
                .contains("no other kind of NPU");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            max: {memory: 8Gi}, policies: [best-effort] | null
            min: {cores: 5}                             | no claim could meet these rules
            policies: [elastic]                         | no claim could meet these rules
            """)
    void aClassOfSpareCapacityCanHaveTheRulesThatItsClaimsCanMeet(String rules, String expected) {
        NpuClass deviceClass = NpuClass.of(TestClaims.deviceClass("spare", "kind: ClassRules, " + rules));

        assertThat(String.valueOf(catchThrowable(() -> new ClassRulesValidator(RESOLVER).checkClass(deviceClass))))
                .contains(expected);
    }
}
