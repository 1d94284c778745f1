package io.ascenddra.controller.webhook.tls;

import java.time.Instant;

public final class TestCertificates {
    private TestCertificates() {}

    public static ServingCertificate issue(String host) {
        return CertificateBundle.parse("").renewed(host, Instant.now()).serving(Instant.now());
    }
}
