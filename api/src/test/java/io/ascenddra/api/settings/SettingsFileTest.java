package io.ascenddra.api.settings;

import static io.ascenddra.api.Fixtures.settings;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.catalog.Splitting;
import io.ascenddra.api.catalog.Template;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsFileTest {
    @Test
    void anEmptyFileGivesTheDefaults() {
        Settings settings = settings("# nothing yet\n");
        assertThat(settings.steering()).isEqualTo(Settings.Steering.AUTO);
        assertThat(settings.shares()).isEqualTo(new Settings.Shares(Bytes.mib(128), 16));
        assertThat(settings.models())
                .containsOnlyKeys("310P3", "910A", "910B1", "910B2", "910B3", "910B4", "910B4-1", "A3", "950");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[{deviceClass: ascend-npu, from: 2026-02-30, perChipHour: 1}]",
                "[{deviceClass: ascend-share, from: 2026-01-01, perChipHour: 1}]",
                "[{deviceClass: a, from: 2026-01-01, perChipHour: 1}, {deviceClass: a, from: 2026-02-01, perChipHour: 2}]",
                "free"
            })
    void badPricesLeaveTheOtherSettingsUsable(String prices) {
        SettingsFile.Usable usable = SettingsFile.parseUsable(
                "{steering: false, prices: %s}".formatted(prices).getBytes(UTF_8));

        assertThat(usable.settings()).isEqualTo(settings("steering: false"));
        assertThat(usable.priceError().orElseThrow()).contains("prices");
        assertThatThrownBy(() -> SettingsFile.parseUsable(
                        "{stateDir: here, prices: %s}".formatted(prices).getBytes(UTF_8)))
                .hasMessageContaining("stateDir");
    }

    @Test
    void aChangeToAModelKeepsTheRestOfIt() {
        Model a3 = settings("models: {A3: {shares: false}}").catalog().model("A3");
        assertThat(a3.partitions()).isTrue();
        assertThat(a3.shares()).isFalse();
        assertThat(new Splitting(a3, 24).templates())
                .extracting(Template::name)
                .containsExactly("vir06_1c_16g", "vir12_3c_32g");
    }

    @Test
    void aNewModelCanBeAdded() {
        Catalog catalog = settings("""
                models:
                  X1: {chipNames: [999X], aiCpus: 4, reservedMemory: 1Gi, shares: true,
                       media: {vpc: 0, venc: 0, vdec: 0, jpegd: 0, jpege: 0}}
                """).catalog();
        assertThat(catalog.model(catalog.nameOf("999X")).reservedMemory()).isEqualTo(Bytes.GIB);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "shares:\r\n  maxProcesses: 4\r\n",
                "\uFEFFshares: {maxProcesses: 4}",
                "---\nshares: {maxProcesses: '4'}\nfixedChips:\nmodels:\n",
                "{\"shares\": {\"maxProcesses\": 4}}"
            })
    void readsWhatEditorsAndHelmWrite(String text) {
        assertThat(settings(text))
                .isEqualTo(settings("shares: {maxProcesses: 4}"))
                .isNotEqualTo(Fixtures.DEFAULTS);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            steerng: false                                  => steerng: unknown key; the nearest valid key is steering
            HostRoot: /x                                    => the nearest valid key is hostRoot
            shares: {maxProceses: 3}                        => shares.maxProceses: unknown key; the nearest valid key is shares.maxProcesses
            maxProcesses: 3                                 => maxProcesses: unknown key; the nearest valid key is shares.maxProcesses
            shares: {steering: false}                       => shares.steering: unknown key; the nearest valid key is steering
            fixedChips: [{chip: [0], shares: 2}]            => fixedChips[0].chip: unknown key; the nearest valid key is fixedChips[0].chips
            models: {910B4: {partition: false}}             => the nearest valid key is models.910B4.partitions
            models: {910b4: {partitions: false}}            => models.910b4: not a built-in model (the nearest is 910B4)
            steering: maybe                                 => steering: expected auto, true or false
            steering: 0                                     => steering: expected auto, true or false
            shares: 3                                       => shares: expected a mapping
            shares: {maxProcesses: 1.5}                     => shares.maxProcesses: expected a whole number
            shares: {maxProcesses: ''}                      => shares.maxProcesses: expected a whole number
            shares: {maxProcesses: 64}                      => shares: maxProcesses is 64; it must be from 1 to 63
            shares: {processReserve: 128}                   => shares.processReserve: '128' is less than 1Mi; give the unit
            shares: {processReserve: 128 MB}                => is not an amount of memory
            stateDir: state                                 => it must be a path that starts with /
            extraMounts: [{hostPath: /a}]                   => extraMounts[0].containerPath: missing
            fixedChips: {shares: 2}                         => fixedChips: expected a list
            fixedChips: [{chips: [0]}]                      => fixedChips[0]: give either templates or shares
            fixedChips: [{shares: 21}]                      => it must be from 1 to 20
            fixedChips: [{shares: 2}, {chips: [1], shares: 4}] => fixedChips[1]: covers a chip that an earlier entry fixes
            fixedChips: [{nodes: [a], shares: 2}, {chips: [1], shares: 4}] => fixedChips[1]: covers a chip
            fixedChips: [{chips: [1], shares: 2}, {nodes: [a], shares: 4}] => fixedChips[1]: covers a chip
            fixedChips: [{nodes: [a, b], shares: 2}, {nodes: [c], shares: 2}, {nodes: [b], shares: 4}] => fixedChips[2]: covers a chip
            oversell: [{cores: 0.9}]                        => oversell[0]: cores is 0.9; it must be from 1 to 4
            oversell: [{cores: 150}]                        => it must be from 1 to 4
            oversell: [{nodes: [a]}]                        => oversell[0]
            oversell: [{cores: 2, memory: 2}]               => oversell[0].memory: unknown key
            oversell: [{cores: 2}, {nodes: [a], cores: 3}]  => oversell[1]: covers a node
            oversell: [{nodes: [a], cores: 2}, {cores: 3}]  => oversell[1]: covers a node
            oversell: [{nodes: [a], cores: 2}, {nodes: [b], cores: 2}, {nodes: [a], cores: 3}] => oversell[2]: covers a node
            fixedChips: [{templates: [vir05_1c_8G]}]        => the nearest is vir05_1c_8g
            fixedChips: [{templates: [vir10_4c_16g_m, vir05_1c_8g]}] => fit on no chip together
            models: {910B4: {traits: [fast]}}               => models.910B4.traits[0]: expected one of [splitByCoresAlone,
            models: {910B4: {chipNames: [910B3]}}           => 910B3 is also in
            {steering: true, steering: false}               => Duplicate
            [steering]                                      => the top level: expected a mapping
            steering: [                                     => not one valid YAML document at line 1
            """)
    void invalidSettingsAreRefusedWithThePathAndARemedy(String text, String message) {
        assertThatThrownBy(() -> settings(text))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(message);
    }

    /** That is what {@code helm --set} makes of 1.5. */
    @Test
    void aRatioMayBeText() {
        assertThat(settings("oversell: [{cores: '1.5'}]").coresOnOffer("any", 0))
                .isEqualTo(150);
    }

    @Test
    void aSecondDocumentIsNotIgnored() {
        assertThatThrownBy(() -> settings("steering: true\n---\nsteering: false\n"))
                .hasMessageContaining("not one valid YAML document");
    }

    @Test
    void aMissingOrHugeFileIsRefusedByName(@TempDir Path folder) throws IOException {
        Path huge = Files.write(folder.resolve("huge.yaml"), new byte[2 << 20]);
        assertThatThrownBy(() -> SettingsFile.read(huge)).hasMessageContainingAll("huge.yaml", "larger than 1Mi");
        assertThatThrownBy(() -> SettingsFile.read(folder.resolve("none.yaml")))
                .hasMessageContainingAll("none.yaml", "check the path");
    }
}
