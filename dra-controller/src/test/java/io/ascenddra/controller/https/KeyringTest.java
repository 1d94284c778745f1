package io.ascenddra.controller.https;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class KeyringTest {
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

    @Test
    void overYearsWhatIsServedIsValidAndWasTrustedLongBefore() {
        Keyring keyring = Keyring.parse("").renewed("host", START);
        Set<Identity> served = new HashSet<>();
        for (int week = 1; week < 160; week++) {
            Instant now = START.plus(Duration.ofDays(7L * week));
            Keyring before = keyring;
            keyring = Keyring.parse(before.pem()).renewed("host", now);
            Identity serving = keyring.serving(now);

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
        Keyring keyring = Keyring.parse("").renewed("host", START);

        assertThat(Keyring.parse(keyring.pem()).renewed("host", START)).isEqualTo(keyring);
    }

    @Test
    void anExpiredOrDamagedKeyringIsReplaced() {
        String pem = Keyring.parse("").renewed("host", START).pem();
        Instant later = START.plus(Duration.ofDays(1000));

        assertThat(Keyring.parse(pem).renewed("host", later).serving(later).expiry())
                .isAfter(later);
        assertThat(Keyring.parse(pem.replace("\nMI", "\nAA")).identities()).isEmpty();
    }
}
