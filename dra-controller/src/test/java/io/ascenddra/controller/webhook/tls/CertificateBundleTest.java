package io.ascenddra.controller.webhook.tls;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CertificateBundleTest {
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

    @Test
    void overYearsWhatIsServedIsValidAndWasTrustedLongBefore() {
        CertificateBundle keyring = CertificateBundle.parse("").renewed("host", START);
        Set<ServingCertificate> served = new HashSet<>();
        for (int week = 1; week < 160; week++) {
            Instant now = START.plus(Duration.ofDays(7L * week));
            CertificateBundle before = keyring;
            keyring = CertificateBundle.parse(before.pem()).renewed("host", now);
            ServingCertificate serving = keyring.serving(now);

            assertThat(before.trusted()).contains(serving.certificatePem());
            assertThat(keyring.trusted())
                    .contains(before.serving(now).certificatePem())
                    .doesNotContain("PRIVATE");
            assertThat(serving.expiry()).isAfter(now.plus(Duration.ofDays(29)));
            assertThat(keyring.identities()).hasSizeLessThan(3);
            served.add(serving);
        }
        assertThat(served).hasSize(5);
    }

    @Test
    void aFreshKeyringIsLeftAsItIs() {
        CertificateBundle keyring = CertificateBundle.parse("").renewed("host", START);

        assertThat(CertificateBundle.parse(keyring.pem()).renewed("host", START))
                .isEqualTo(keyring);
    }

    @Test
    void anExpiredOrDamagedKeyringIsReplaced() {
        String pem = CertificateBundle.parse("").renewed("host", START).pem();
        Instant later = START.plus(Duration.ofDays(1000));

        assertThat(CertificateBundle.parse(pem)
                        .renewed("host", later)
                        .serving(later)
                        .expiry())
                .isAfter(later);
        assertThat(CertificateBundle.parse(pem.replace("\nMI", "\nAA")).identities())
                .isEmpty();
    }
}
