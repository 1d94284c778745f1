package io.ascenddra.cli.connection;

import static org.assertj.core.api.Assertions.assertThat;

import okhttp3.HttpUrl;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NoProxyTest {
    @ParameterizedTest
    @CsvSource({
        "*, true",
        "api.example.com, true",
        "example.com, true",
        ".example.com, true",
        "*.example.com, true",
        "example.com:6443, true",
        "example.com:443, false",
        "ample.com, false",
        ".api.example.com, false",
        "192.168.*, false",
        "<local>, false",
        "'', false"
    })
    void anEntryCoversAHostAsInKubectl(String entry, boolean covered) {
        assertThat(Clients.covers(entry, HttpUrl.get("https://api.example.com:6443")))
                .isEqualTo(covered);
    }
}
