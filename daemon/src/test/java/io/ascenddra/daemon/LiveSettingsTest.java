package io.ascenddra.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LiveSettingsTest {
    private static final String PRICES = "prices: [{deviceClass: ascend-npu, from: 2026-01-01, perChipHour: 2}]";
    private static final String BAD_PRICES = "prices: [{deviceClass: ascend-npu, from: 2026-02-30, perChipHour: 2}]";

    private final List<LiveSettings.Problem> problems = new ArrayList<>();
    private final AtomicInteger changes = new AtomicInteger();

    @TempDir
    private Path folder;

    @Test
    void healthAndPricesFollowTheFileAndNothingElseDoes() throws IOException {
        LiveSettings settings = start("stateDir: /first");

        publish("{stateDir: /second, health: {recoverySeconds: 7}, %s}".formatted(PRICES));
        settings.refresh();
        settings.refresh();

        assertThat(settings.health().recoverySeconds()).isEqualTo(7);
        assertThat(settings.get().prices()).hasSize(1);
        assertThat(settings.get().stateDir()).isEqualTo("/first");
        assertThat(changes).hasValue(1);
        assertThat(problems).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"health: {hangSeconds: 0}", "helth: {}", "{", BAD_PRICES})
    void invalidSettingsAreReportedOnceAndLeaveTheOldOnesUntilTheyAreCorrected(String invalid) throws IOException {
        LiveSettings settings = start("{health: {hangSeconds: 5}, %s}".formatted(PRICES));

        publish(invalid);
        settings.refresh();
        settings.refresh();

        assertThat(problems).extracting(LiveSettings.Problem::reason).containsExactly("InvalidSettings");
        assertThat(settings.health().hangSeconds()).isEqualTo(5);
        assertThat(settings.get().prices()).hasSize(1);

        publish("health: {hangSeconds: 6}");
        settings.refresh();
        assertThat(settings.health().hangSeconds()).isEqualTo(6);
    }

    @Test
    void aFileThatIsGoneLeavesTheOldSettings() throws IOException {
        LiveSettings settings = start("health: {hangSeconds: 5}");

        Files.delete(folder.resolve("settings.yaml"));
        settings.refresh();

        assertThat(problems).singleElement().asString().contains("cannot read the settings");
        assertThat(settings.health().hangSeconds()).isEqualTo(5);
    }

    @Test
    void aStartWithBadPricesHasNoneUntilTheyAreCorrected() throws IOException {
        LiveSettings settings = start(BAD_PRICES);
        assertThat(problems).extracting(LiveSettings.Problem::reason).containsExactly("InvalidPrices");
        assertThat(settings.get().prices()).isEmpty();

        publish(PRICES);
        settings.refresh();
        assertThat(settings.get().prices()).hasSize(1);
    }

    private LiveSettings start(String yaml) throws IOException {
        LiveSettings settings = new LiveSettings(publish(yaml));
        settings.onProblem(problems::add);
        settings.onChange(changes::incrementAndGet);
        return settings;
    }

    /** Through a link, as the kubelet does. */
    private Path publish(String yaml) throws IOException {
        Path link = folder.resolve("settings.yaml");
        Files.deleteIfExists(link);
        return Files.createSymbolicLink(link, Files.writeString(Files.createTempFile(folder, "version", ""), yaml));
    }
}
