package io.ascenddra.controller.webhook.tls;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CertificateBundleTest {
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

    @Test
    void overYearsTheServedCertificateIsValidAndWasTrustedLongBefore() {
        CertificateBundle bundle = CertificateBundle.parse("").renewed("host", START);
        Set<ServingCertificate> served = new HashSet<>();
        for (int week = 1; week < 160; week++) {
            Instant now = START.plus(Duration.ofDays(7L * week));
            CertificateBundle before = bundle;
            bundle = CertificateBundle.parse(before.pem()).renewed("host", now);
            ServingCertificate serving = bundle.serving(now);

            assertThat(before.trusted()).contains(serving.certificatePem());
            assertThat(bundle.trusted())
                    .contains(before.serving(now).certificatePem())
                    .doesNotContain("PRIVATE");
            assertThat(serving.expiry()).isAfter(now.plus(Duration.ofDays(29)));
            assertThat(bundle.certificates()).hasSizeLessThan(3);
            served.add(serving);
        }
        assertThat(served).hasSize(5);
    }

    @Test
    void aFreshBundleIsLeftAsItIs() {
        CertificateBundle bundle = CertificateBundle.parse("").renewed("host", START);

        assertThat(CertificateBundle.parse(bundle.pem()).renewed("host", START)).isEqualTo(bundle);
    }

    @Test
    void anExpiredOrDamagedBundleIsReplaced() {
        String pem = CertificateBundle.parse("").renewed("host", START).pem();
        Instant later = START.plus(Duration.ofDays(1000));

        assertThat(CertificateBundle.parse(pem)
                        .renewed("host", later)
                        .serving(later)
                        .expiry())
                .isAfter(later);
        assertThat(CertificateBundle.parse(pem.replace("\nMI", "\nAA")).certificates())
                .isEmpty();
    }

    /** The sample was issued for a local test cluster, and protects nothing. */
    @Test
    void aBundleOfVersionOneIsReadAndWrittenBackUnchanged() throws IOException {
        String sample = Files.readString(Path.of("src/test/resources/keyring-v1.pem"));
        CertificateBundle bundle = CertificateBundle.parse(sample);

        assertThat(bundle.certificates()).hasSize(1);
        assertThat(bundle.pem()).isEqualTo(sample);
    }
}
