package io.ascenddra.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore.PrivateKeyEntry;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The certificate of the metrics port, which the controller keeps in a Secret. It is read when a handshake needs it, so
 * it does not slow the start, and a new one is in use sooner than through a volume.
 */
public final class MetricsCertificate implements Supplier<Optional<PrivateKeyEntry>> {
    public static final String SECRET = "ascend-dra-metrics-tls";

    private static final Logger LOG = LoggerFactory.getLogger(MetricsCertificate.class);
    private static final Duration RESYNC = Duration.ofMinutes(1);
    private static final Duration RETRY = Duration.ofSeconds(2);
    private static final Duration READ_LIMIT = Duration.ofSeconds(2);

    private final KubernetesClient client;
    private Optional<PrivateKeyEntry> current = Optional.empty();
    private long nextRead = System.nanoTime();

    MetricsCertificate(KubernetesClient client) {
        this.client = client;
    }

    /** After a failed read, the last certificate stays in use. */
    @Override
    public synchronized Optional<PrivateKeyEntry> get() {
        if (System.nanoTime() - nextRead >= 0) {
            try {
                current = Optional.of(parse(Deadline.within(
                        READ_LIMIT, () -> ApiObjects.require(client.secrets().withName(SECRET), "it"))));
            } catch (KubernetesClientException | GeneralSecurityException | IllegalArgumentException e) {
                LOG.warn(
                        "cannot read the metrics port's certificate from Secret {}, which the controller writes: {}",
                        SECRET,
                        e.getMessage());
            }
            nextRead = System.nanoTime() + (current.isPresent() ? RESYNC : RETRY).toNanos();
        }
        return current;
    }

    private static PrivateKeyEntry parse(Secret secret) throws GeneralSecurityException {
        Certificate certificate = CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(der(secret, "tls.crt")));
        PrivateKey key = KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(der(secret, "tls.key")));
        return new PrivateKeyEntry(key, new Certificate[] {certificate});
    }

    private static byte[] der(Secret secret, String key) {
        String pem = new String(Base64.getDecoder().decode(secret.getData().getOrDefault(key, "")), UTF_8);
        return Base64.getMimeDecoder().decode(pem.replaceAll("-----[A-Z ]+-----", ""));
    }
}
