package io.ascenddra.controller.webhook.tls;

import static io.ascenddra.controller.webhook.tls.CertificateSecret.base64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.RefusedException;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class IssuedCertificatesTest {
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

    private final ServingCertificate first = TestCertificates.issue("host");
    private final ServingCertificate second = TestCertificates.issue("host");
    private final IssuedCertificates issued = new IssuedCertificates();

    @Test
    void aRenewalIsServedOnlyAfterItIsTrustedAndTheOldAuthorityGoesLater() {
        issued.offer(secretOf(first));
        issued.trustedAt(START);
        assertThat(issued.serving(START)).isEmpty();
        assertThat(issued.serving(START.plusSeconds(5))).contains(first);

        issued.offer(secretOf(second));
        Instant written = START.plusSeconds(3600);
        assertThat(issued.serving(written)).contains(first);
        issued.trustedAt(written);
        issued.offer(secretOf(second));
        issued.trustedAt(written.plusSeconds(4));

        assertThat(issued.serving(written.plusSeconds(4))).contains(first);
        assertThat(issued.serving(written.plusSeconds(5))).contains(second);
        assertThat(issued.authorities(written.plusSeconds(59)))
                .containsExactly(first.certificatePem(), second.certificatePem());
        assertThat(issued.authorities(written.plusSeconds(60))).containsExactly(second.certificatePem());
    }

    @Test
    void aCertificateThatWasReplacedBeforeItWasTrustedIsNeverServed() {
        issued.offer(secretOf(first));
        issued.offer(secretOf(second));

        assertThat(issued.serving(START)).isEmpty();
    }

    @Test
    void theAuthorityIsCaCrtOrElseTheEndOfTheChain() {
        String key = base64(first.keyPem());

        assertThat(IssuedCertificate.parse(Map.of(
                                "tls.crt",
                                base64(first.certificatePem()),
                                "tls.key",
                                key,
                                "ca.crt",
                                base64(second.certificatePem())))
                        .authority())
                .isEqualTo(second.certificatePem());
        assertThat(IssuedCertificate.parse(
                        Map.of("tls.crt", base64(first.certificatePem() + second.certificatePem()), "tls.key", key)))
                .returns(second.certificatePem(), IssuedCertificate::authority)
                .returns(1, parsed -> parsed.serving().issuers().size());
    }

    @Test
    void aSecretThatCannotBeServedIsRefusedWithTheCause() {
        String certificate = base64(first.certificatePem());

        Map.<String, Map<String, String>>of(
                        "has no tls.crt", Map.of(),
                        "has no tls.key", Map.of("tls.crt", certificate),
                        "cannot be read", Map.of("tls.crt", base64("text")),
                        "does not belong", Map.of("tls.crt", certificate, "tls.key", base64(second.keyPem())))
                .forEach((cause, data) -> assertThatThrownBy(() -> IssuedCertificate.parse(data))
                        .isInstanceOf(RefusedException.class)
                        .hasMessageContaining(cause));
    }

    private static IssuedCertificate secretOf(ServingCertificate certificate) {
        return IssuedCertificate.parse(
                Map.of("tls.crt", base64(certificate.certificatePem()), "tls.key", base64(certificate.keyPem())));
    }
}
