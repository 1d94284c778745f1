package io.ascenddra.api;

import static io.ascenddra.api.Fuzz.quickResultOrRefusal;
import static io.ascenddra.api.Fuzz.resultOrRefusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.claim.Packing;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.ChipLabels;
import io.ascenddra.api.node.DriverVersion;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.Locale;
import java.util.Map;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.LongRange;

/** Fuzzes the parsers of quantities, device names, versions, labels and annotations. */
class ScalarsFuzzTest {
    @Provide
    Arbitrary<String> quantities() {
        return Fuzz.mutatedText("8Gi", "512Mi", "1.5G", "2e9", "100m", "0");
    }

    @Property(seed = "1", tries = 3000)
    void memoryIsRefusedOrRoundTrips(@ForAll("quantities") String text) {
        resultOrRefusal(() -> Bytes.parse(text))
                .ifPresent(bytes -> assertThat(Bytes.parse(bytes.toString())).isEqualTo(bytes));
    }

    @Property(seed = "1", tries = 3000)
    void aQuantityIsRefusedOrWithinTheCeiling(@ForAll("quantities") String text) {
        resultOrRefusal(() -> Quantities.wholeNumber(new Quantity(text, "")))
                .ifPresent(amount -> assertThat(amount).isBetween(-(1L << 52), 1L << 52));
    }

    @Property(seed = "1", tries = 200)
    void suffixesAndExponentsMultiply(@ForAll @LongRange(max = 1_000_000) long count) {
        assertThat(Quantities.wholeNumber(new Quantity(count + "Gi"))).isEqualTo(count << 30);
        assertThat(Quantities.wholeNumber(new Quantity(count + "k"))).isEqualTo(count * 1000);
        assertThat(Quantities.wholeNumber(new Quantity(count + "e003"))).isEqualTo(count * 1000);
        assertThat(Quantities.wholeNumber(new Quantity(count + "m"))).isEqualTo((count + 999) / 1000);
    }

    @Example
    void millionsOfDigitsAreReadQuickly() {
        String digits = "7".repeat(3_000_000);
        assertThat(quickResultOrRefusal(() -> Quantities.wholeNumber(new Quantity(digits, ""))))
                .hasValue(1L << 52);
        assertThat(quickResultOrRefusal(() -> Bytes.parse(digits))).hasValue(new Bytes(1L << 52));
    }

    @Provide
    Arbitrary<String> deviceNames() {
        return Fuzz.mutatedText("card-7", "vnpu-1-vir10-3c-16g-0", "share-0", "share-12-19");
    }

    @Property(seed = "1", tries = 3000)
    void aDeviceHasOnlyOneName(@ForAll("deviceNames") String name) {
        DeviceName.parse(name).ifPresent(device -> assertThat(device).hasToString(name));
    }

    @Provide
    Arbitrary<String> versions() {
        return Fuzz.mutatedText("25.5.0", "24.1.rc2.b010", "v26.0.RC1");
    }

    @Property(seed = "1")
    void aDriverVersionIsASemanticVersionThatRoundTrips(@ForAll("versions") String text) {
        DriverVersion version = DriverVersion.parse(text);
        assertThat(version.semver()).matches("((0|[1-9]\\d*)\\.){2}(0|[1-9]\\d*)(-[a-z]+\\d*)?");
        if (!version.preRelease().equals("unknown")) {
            assertThat(DriverVersion.parse(version.semver())).isEqualTo(version);
        }
    }

    @Provide
    Arbitrary<String> labelSuffixes() {
        return Fuzz.mutatedText("-chip-0", "-chip-1");
    }

    @Property(seed = "1")
    void aWithholdLabelEitherWithholdsAChipOrIsReportedAsStray(@ForAll("labelSuffixes") String suffix) {
        Map<String, String> labels = Map.of("npu.ascend-dra.io/withhold" + suffix, "repair");
        assertThat(ChipLabels.whyWithheld(labels, 0).isPresent()).isEqualTo(suffix.equals("-chip-0"));
        assertThat(ChipLabels.stray(labels, Fixtures.chips(1, "910B4")).isEmpty())
                .isEqualTo(suffix.equals("-chip-0"));
    }

    @Provide
    Arbitrary<String> packings() {
        return Fuzz.mutatedText("spread", "binpack", " Spread");
    }

    @Property(seed = "1")
    void theDriversPackingAnnotationOverridesAVendorsWhateverItsValue(@ForAll("packings") String value) {
        Packing packing =
                Packing.of(Map.of("npu.ascend-dra.io/node-packing", value, "hami.io/node-scheduler-policy", "spread"));
        assertThat(packing)
                .isEqualTo(new Packing(value.strip().toLowerCase(Locale.ROOT).equals("spread"), false));
    }
}
