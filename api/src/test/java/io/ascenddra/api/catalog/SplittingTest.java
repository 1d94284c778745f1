package io.ascenddra.api.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SplittingTest {
    private static Splitting of(String model, int aiCores) {
        return new Splitting(Fixtures.DEFAULTS.catalog().model(model), aiCores);
    }

    @ParameterizedTest
    @CsvSource({
        "310P3, 8, vir04 vir04, false",
        "310P3, 8, vir02 vir02 vir02 vir02, false",
        "310P3, 8, vir04 vir04_3c, true",
        "310P3, 8, vir02 vir02 vir02 vir02_1c, true",
        "310P3, 8, vir04_4c_dvpp vir04_3c_ndvpp, true",
        "310P3, 8, vir04_4c_dvpp vir01, false",
        "910A, 32, vir16 vir16, true",
        "910A, 30, vir16 vir16, false",
        "910B4, 20, vir10_3c_16g vir05_1c_8g vir05_1c_8g, true",
        "910B4, 20, vir10_4c_16g_m vir10_3c_16g_nm, true",
        "910B4, 20, vir10_4c_16g_m vir10_3c_16g, false",
        "910B2, 24, vir03_1c_8g, false",
        "A3, 24, vir06_1c_16g, true",
        "A3, 20, vir06_1c_16g, false"
    })
    void mixesFitAsTheVendorDocuments(String model, int aiCores, String mix, boolean fits) {
        assertThat(of(model, aiCores).fitsByName(List.of(mix.split(" ")))).isEqualTo(fits);
    }

    @ParameterizedTest
    @CsvSource({"310P3, 8, vir01, 7", "910A, 30, vir02, 15", "910A, 32, vir02, 16", "910B1, 25, vir06_1c_16g, 4"})
    void aChipLimitsTheNumberOfVnpusOfATemplate(String model, int aiCores, String template, int most) {
        Splitting splitting = of(model, aiCores);
        assertThat(splitting.mostOf(splitting.template(template).orElseThrow())).isEqualTo(most);
    }

    @Test
    void onlyTheLimitingUnitsBecomeCounters() {
        assertThat(of("310P3", 8).decidingUnits()).containsExactly(Unit.AI_CORES, Unit.AI_CPUS, Unit.VPC);
        assertThat(of("910B4", 20).decidingUnits()).containsExactly(Unit.AI_CORES, Unit.VPC);
        assertThat(of("910A", 32).decidingUnits()).containsExactly(Unit.AI_CORES);
    }

    @Test
    void theDecidingUnitsAllowExactlyTheMixesThatFit() {
        assertThat(Fixtures.DEFAULTS.catalog().splittings()).isNotEmpty().allSatisfy(splitting -> {
            Set<Unit> units = splitting.decidingUnits();
            Predicate<List<Template>> byCounters = mix -> units.stream()
                    .allMatch(unit -> mix.stream().mapToInt(unit::takenBy).sum() <= splitting.total(unit));
            assertThat(Fixtures.mixes(splitting.templates(), byCounters))
                    .isEqualTo(Fixtures.mixes(splitting.templates(), splitting::fits));
        });
    }
}
