package io.ascenddra.controller.webhook.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ascenddra.daemon.Informers;
import io.ascenddra.daemon.ReleaseObjects;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a {@link CertificateBundle} in a Secret. If two replicas renew at once, the Secret's version lets only one
 * succeed.
 */
record CertificateSecret(KubernetesClient client, String namespace, String name, String host) {
    private static final Logger LOG = LoggerFactory.getLogger(CertificateSecret.class);
    private static final String BUNDLE_KEY = "keyring-v1.pem";

    void watch(Runnable onChange) {
        Informers.start(client.secrets().inNamespace(namespace).withName(name), onChange);
    }

    CertificateBundle renew(Instant now) {
        Secret stored = ReleaseObjects.getOrCreate(client, new Secret(), namespace, name);
        CertificateBundle bundle = CertificateBundle.parse(text(stored.getData().getOrDefault(BUNDLE_KEY, "")))
                .renewed(host, now);
        Map<String, String> data = Map.of(
                BUNDLE_KEY,
                base64(bundle.pem()),
                "ca.crt",
                base64(bundle.trusted()),
                "tls.crt",
                base64(bundle.serving(now).certificatePem()),
                "tls.key",
                base64(bundle.serving(now).keyPem()));
        if (!data.equals(stored.getData())) {
            stored.setData(data);
            client.resource(stored).update();
            LOG.info("wrote the certificates of {} to Secret {}", host, name);
        }
        return bundle;
    }

    static String text(String base64) {
        return new String(Base64.getDecoder().decode(base64), UTF_8);
    }

    static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }
}
