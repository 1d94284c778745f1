package io.ascenddra.controller.webhook.tls;

import static io.ascenddra.controller.webhook.tls.CertificateSecret.base64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.RefusedException;
import java.math.BigInteger;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.Test;

class IssuedCertificatesTest {
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
    private static final Instant END = Instant.parse("2026-04-01T00:00:00Z");

    private final ServingCertificate first = ServingCertificate.issue("host", START, END);
    private final ServingCertificate second = ServingCertificate.issue("host", START, END);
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

    @Test
    void aCertificateThatIsNotRenewedIsServedOnlyUntilItExpires() {
        issued.offer(secretOf(first));
        issued.trustedAt(START);

        assertThat(issued.serving(END.minusSeconds(1))).contains(first);
        assertThat(issued.serving(END)).isEmpty();
    }

    @Test
    void aCertificateThatTheApiServerWouldRejectIsRefusedWithTheCause() {
        IssuedCertificate wildcard = secretOf(ServingCertificate.issue("*.ns.svc", START, END));
        assertThat(wildcard.acceptedFor("controller.ns.svc", START)).isSameAs(wildcard);
        assertThat(secretOf(first).acceptedFor("host", START).serving()).isEqualTo(first);

        assertThatThrownBy(() -> wildcard.acceptedFor("controller.other.svc", START))
                .hasMessageContaining("without the DNS name controller.other.svc");
        assertThatThrownBy(() -> secretOf(first).acceptedFor("host", END)).hasMessageContaining("renew it");
        assertThatThrownBy(() -> secretOf(first).acceptedFor("host", START.minusSeconds(1)))
                .hasMessageContaining("valid only from");
        assertThatThrownBy(() -> new IssuedCertificate(first, second.certificatePem()).acceptedFor("host", START))
                .hasMessageContaining("ca.crt does not verify");
    }

    @Test
    void aCertificateFromAnIntermediateAuthorityNeedsItInItsChain() throws Exception {
        ServingCertificate leaf = TestCertificates.issue("host");
        String root = ServingCertificate.pemOf(signed("root", first, "root", first));
        X509Certificate middle = signed("middle", second, "root", first);
        X509Certificate own = signed("host", leaf, "middle", second);
        IssuedCertificate whole = new IssuedCertificate(new ServingCertificate(own, leaf.key(), List.of(middle)), root);
        IssuedCertificate cut = new IssuedCertificate(new ServingCertificate(own, leaf.key(), List.of()), root);

        assertThat(whole.acceptedFor("host", Instant.now())).isSameAs(whole);
        assertThatThrownBy(() -> cut.acceptedFor("host", Instant.now())).hasMessageContaining("the whole chain");
    }

    /** Takes only the keys of the two certificates. Any name but "host" is an authority's. */
    private static X509Certificate signed(
            String name, ServingCertificate keys, String issuer, ServingCertificate issuerKeys) throws Exception {
        Instant now = Instant.now();
        return new JcaX509CertificateConverter()
                .getCertificate(new JcaX509v3CertificateBuilder(
                                new X500Name("CN=" + issuer),
                                BigInteger.ONE,
                                Date.from(now.minusSeconds(3600)),
                                Date.from(now.plusSeconds(3600)),
                                new X500Name("CN=" + name),
                                keys.certificate().getPublicKey())
                        .addExtension(Extension.basicConstraints, true, new BasicConstraints(!name.equals("host")))
                        .addExtension(
                                Extension.subjectAlternativeName,
                                false,
                                new GeneralNames(new GeneralName(GeneralName.dNSName, name)))
                        .build(new JcaContentSignerBuilder("SHA256withECDSA").build(issuerKeys.key())));
    }

    private static IssuedCertificate secretOf(ServingCertificate certificate) {
        return IssuedCertificate.parse(
                Map.of("tls.crt", base64(certificate.certificatePem()), "tls.key", base64(certificate.keyPem())));
    }
}
