package io.ascenddra.controller.webhook.tls;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.util.encoders.DecoderException;

/**
 * The certificates that are trusted, oldest first. A new one is trusted for months before it is served, so replicas and
 * API servers need not learn of it at the same moment.
 */
record CertificateBundle(List<ServingCertificate> certificates) {
    private static final Duration LIFE = Duration.ofDays(365);
    private static final Duration SUCCESSOR_DUE = Duration.ofDays(120);
    private static final Duration HAND_OVER = Duration.ofDays(30);
    private static final Duration CLOCK_SKEW = Duration.ofDays(1);

    /** Unreadable content is treated as empty, since a certificate is cheap to replace. */
    static CertificateBundle parse(String pem) {
        try {
            return new CertificateBundle(ServingCertificate.parseAll(pem));
        } catch (GeneralSecurityException | IOException | DecoderException | IllegalArgumentException e) {
            return new CertificateBundle(List.of());
        }
    }

    CertificateBundle renewed(String host, Instant now) {
        List<ServingCertificate> kept = new ArrayList<>(certificates);
        kept.removeIf(certificate -> certificate.expiry().isBefore(now));
        if (kept.stream().noneMatch(certificate -> certificate.expiry().isAfter(now.plus(SUCCESSOR_DUE)))) {
            kept.add(ServingCertificate.issue(host, now.minus(CLOCK_SKEW), now.plus(LIFE)));
        }
        return new CertificateBundle(List.copyOf(kept));
    }

    ServingCertificate serving(Instant now) {
        return certificates.stream()
                .filter(certificate -> certificate.expiry().isAfter(now.plus(HAND_OVER)))
                .findFirst()
                .orElse(certificates.get(certificates.size() - 1));
    }

    String trusted() {
        return certificates.stream().map(ServingCertificate::certificatePem).collect(joining());
    }

    String pem() {
        return certificates.stream().map(ServingCertificate::pem).collect(joining());
    }
}
