package io.ascenddra.controller.webhook;

import static io.ascenddra.controller.TestClaims.ask;
import static io.ascenddra.controller.TestClaims.claimOf;
import static io.ascenddra.controller.TestClaims.config;
import static io.ascenddra.controller.TestClaims.deviceClass;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.NpuClass;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.RefusedException;
import io.ascenddra.controller.TestClaims;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassRulesValidatorTest {
    private static final Map<String, DeviceClass> RULED = Map.of(
            "small",
                    deviceClass(
                            "share",
                            "kind: ClassRules, min: {memory: 2Gi}, max: {cores: 30, memory: 8Gi}, policies: [fixed-share, best-effort]"),
            "firm",
                    deviceClass(
                            "share",
                            "kind: ClassRules, min: {cores: 10, processes: 4}, max: {processes: 8}, policies: [elastic]"),
            "pairs", deviceClass("card", "kind: ClassRules, min: {devices: 2}, max: {devices: 4}"));
    private static final ClassRulesValidator CHECK = new ClassRulesValidator(TestClaims.resolver(RULED));

    private static String verdict(Runnable check) {
        Throwable refusal = catchThrowable(check::run);
        return refusal == null ? "allowed" : ((RefusedException) refusal).getMessage();
    }

    private static String verdictOn(String devices) {
        ResourceClaim claim = claimOf("c", devices);
        return verdict(
                () -> CHECK.checkClaim(claim.getSpec(), CHECK.resolver().resolve(Demand.of(claim), new CostBudget())));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            small => cores: 30, memory: 8Gi    => ""                  => allowed
            small => memory: 1025Mi            => policy: best-effort => allowed
            small => cores: 31, memory: 8Gi    => policy: fixed-share => request r of class small: cores is 31, and the class's maximum is 30
            small => memory: 9Gi               => policy: best-effort => memory is 9Gi, and the class's maximum is 8Gi
            small => cores: 5, memory: 8193Mi  => policy: fixed-share => memory is 9Gi, and the class's maximum is 8Gi
            small => memory: 1Gi               => ""                  => memory is 1Gi, and the class's minimum is 2Gi
            small => cores: 5, memory: 2Gi     => policy: elastic     => does not allow policy elastic; use one of [fixed-share, best-effort]
            small => ""                        => policy: elastic     => does not allow policy elastic
            firm  => memory: 1Gi               => policy: best-effort => cores is 0, and the class's minimum is 10
            firm  => cores: 10, memory: 1Gi    => ""                  => allowed
            firm  => cores: 10, processes: 3   => ""                  => processes is 3, and the class's minimum is 4
            firm  => cores: 10, processes: 9   => ""                  => processes is 9, and the class's maximum is 8
            share => cores: 100, memory: 20Gi  => policy: elastic     => allowed
            """)
    void aSharesSizeIsCheckedAgainstTheRulesUnderEveryPolicy(
            String deviceClass, String size, String policy, String verdict) {
        assertThat(verdictOn("requests: [{name: r, exactly: {%s}}], %s"
                        .formatted(ask(deviceClass, 1, size, "true"), config("kind: ShareConfig, " + policy))))
                .contains(verdict);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            exactly: {deviceClassName: pairs}                      => exactly: {deviceClassName: pairs}           => allowed
            exactly: {deviceClassName: pairs}                      => exactly: {deviceClassName: gpu}             => devices is 1, and the class's minimum is 2
            exactly: {deviceClassName: pairs, count: 3}            => exactly: {deviceClassName: pairs, count: 2} => devices is 5, and the class's maximum is 4
            exactly: {deviceClassName: pairs, allocationMode: All} => exactly: {deviceClassName: gpu}             => give a count
            exactly: {deviceClassName: pairs, count: 2}            => exactly: {deviceClassName: card}            => move that into another claim
            exactly: {deviceClassName: pairs, adminAccess: true}   => exactly: {deviceClassName: card}            => allowed
            exactly: {deviceClassName: gpu} => firstAvailable: [{name: x, deviceClassName: card}, {name: y, deviceClassName: pairs, count: 8}] => request b/y of class pairs: devices is 8
            """)
    void devicesAreCountedOverTheWholeClaim(String one, String other, String verdict) {
        assertThat(verdictOn("requests: [{name: a, %s}, {name: b, %s}]".formatted(one, other)))
                .contains(verdict);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            share => policies: [Elastic]                        => allowed
            share => maxx: {cores: 5}                           => ClassRules: maxx: unknown key; the nearest valid key is max
            share => max: {cores: 101}                          => cores is 101; it must be from 0 to 100
            share => max: {memory: 8}                           => give the unit
            share => min: {cores: 9}, max: {cores: 5}           => max.cores is 5, and no claim can have less than 9
            share => min: {cores: 9}, policies: [best-effort]   => can never meet min.cores
            share => policies: [fixed-share]                    => does not allow policy elastic
            card  => max: {memory: 8Gi}                         => rules for shares
            """)
    void aClassIsRefusedIfItsRulesCannotBeMet(String type, String rules, String verdict) {
        DeviceClass deviceClass = deviceClass(type, "kind: ClassRules, " + rules, "kind: ShareConfig, policy: elastic");

        assertThat(verdict(() -> CHECK.checkClass(NpuClass.of(deviceClass)))).contains(verdict);
    }
}
