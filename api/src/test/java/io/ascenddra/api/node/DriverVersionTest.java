package io.ascenddra.api.node;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DriverVersionTest {
    @ParameterizedTest
    @CsvSource({
        "25.5.0, 25.5.0, true",
        "26.0.RC1, 26.0.0-rc1, true",
        "25.3.rc1.2, 25.3.0-rc1, false",
        "24.1.0.3, 24.1.0, false",
        "23.0.rc3.b050, 23.0.0-rc3, false",
        "NA, 0.0.0-unknown, false"
    })
    void theVendorsFormsBecomeSemanticVersions(String text, String semver, boolean hasShareFlag) {
        assertThat(DriverVersion.parse(text).semver()).isEqualTo(semver);
        assertThat(DriverVersion.parse(text).hasShareFlag()).isEqualTo(hasShareFlag);
    }
}
