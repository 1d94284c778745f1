package io.ascenddra.api.device;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeviceNameTest {
    @Test
    void everyNameIsADnsLabelAndRoundTrips() {
        Stream<DeviceName> partitions = Fixtures.DEFAULTS.models().values().stream()
                .flatMap(model -> model.templates().stream())
                .map(template -> new DeviceName.Partition(15, template.name(), 3));
        Stream<DeviceName> others =
                Stream.of(new DeviceName.Card(0), new DeviceName.Share(7), new DeviceName.FixedShare(7, 19));
        assertThat(Stream.concat(partitions, others)).allSatisfy(name -> {
            assertThat(name.toString()).matches("[a-z0-9-]{1,63}");
            assertThat(DeviceName.parse(name.toString())).hasValue(name);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"filler-22", "card-", "card-99999999999", "vnpu-0", ""})
    void otherNamesAreNotParsed(String name) {
        assertThat(DeviceName.parse(name)).isEmpty();
    }
}
