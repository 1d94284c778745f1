package io.ascenddra.controller.webhook.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ascenddra.daemon.ApiObjects;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.Informers;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/**
 * Keeps the {@link CertificateBundle} in its Secret, and in the webhook configurations for the API server to trust.
 * Every replica runs it, since admission cannot wait for a leader. If two renew at once, the Secret's version lets only
 * one succeed.
 */
public final class CertificateReconciler implements Supplier<ServingCertificate> {
    private static final Logger LOG = LoggerFactory.getLogger(CertificateReconciler.class);
    private static final String SERVICE = "ascend-dra-controller";
    private static final String SECRET = "ascend-dra-tls";
    private static final String BUNDLE_KEY = "keyring-v1.pem";
    private static final String WEBHOOKS = "ascend-dra";

    private static final Duration RESYNC = Duration.ofHours(1);

    private final KubernetesClient client;
    private final String host;
    private final Resource<Secret> secret;
    private final List<Resource<? extends HasMetadata>> configurations;
    private final ControlLoop loop = new ControlLoop("certificates");
    private final CountDownLatch trusted = new CountDownLatch(1);
    private volatile CertificateBundle bundle = new CertificateBundle(List.of());

    private CertificateReconciler(KubernetesClient client, String namespace) {
        this.client = client;
        host = SERVICE + "." + namespace + ".svc";
        secret = client.secrets().inNamespace(namespace).withName(SECRET);
        var admission = client.admissionRegistration().v1();
        configurations = List.of(
                admission.mutatingWebhookConfigurations().withName(WEBHOOKS),
                admission.validatingWebhookConfigurations().withName(WEBHOOKS));
    }

    /** Returns once there is a certificate that the API server has been told to trust. */
    public static CertificateReconciler keep(KubernetesClient client, String namespace) throws InterruptedException {
        CertificateReconciler certificates = new CertificateReconciler(client, namespace);
        certificates.watch(certificates.secret);
        certificates.configurations.forEach(certificates::watch);
        certificates.loop.start(RESYNC, certificates::reconcile);
        certificates.trusted.await();
        return certificates;
    }

    @Override
    public ServingCertificate get() {
        return bundle.serving(Instant.now());
    }

    private <T extends HasMetadata> void watch(Resource<T> resource) {
        Informers.start(resource, loop::signal);
    }

    private void reconcile() {
        bundle = renew(ApiObjects.require(secret, "Secret " + SECRET));
        configurations.forEach(this::injectCaBundle);
        trusted.countDown();
    }

    private CertificateBundle renew(Secret stored) {
        CertificateBundle old = CertificateBundle.parse(
                new String(Base64.getDecoder().decode(stored.getData().getOrDefault(BUNDLE_KEY, "")), UTF_8));
        CertificateBundle renewed = old.renewed(host, Instant.now());
        if (!renewed.equals(old)) {
            stored.setData(Map.of(BUNDLE_KEY, base64(renewed.pem()), "ca.crt", base64(renewed.trusted())));
            client.resource(stored).update();
            LOG.info("renewed the certificates of {}", host);
        }
        return renewed;
    }

    /** Helm may create a configuration after this process starts. Its watch then triggers another reconcile. */
    private void injectCaBundle(Resource<? extends HasMetadata> configuration) {
        HasMetadata stored = configuration.get();
        if (stored == null) {
            return;
        }
        String caBundle = base64(bundle.trusted());
        List<Map<String, Object>> stale = client.getKubernetesSerialization()
                .convertValue(stored, JsonNode.class)
                .path("webhooks")
                .valueStream()
                .filter(webhook ->
                        !caBundle.equals(webhook.at("/clientConfig/caBundle").asString("")))
                .map(webhook -> Map.<String, Object>of(
                        "name", webhook.path("name").asString(), "clientConfig", Map.of("caBundle", caBundle)))
                .toList();
        if (!stale.isEmpty()) {
            Map<String, String> unchanged =
                    Map.of("resourceVersion", stored.getMetadata().getResourceVersion());
            configuration.patch(
                    PatchContext.of(PatchType.STRATEGIC_MERGE),
                    client.getKubernetesSerialization().asJson(Map.of("metadata", unchanged, "webhooks", stale)));
        }
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }
}
