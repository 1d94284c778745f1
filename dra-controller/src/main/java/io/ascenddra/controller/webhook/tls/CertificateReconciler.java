package io.ascenddra.controller.webhook.tls;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.Serialization;
import io.ascenddra.daemon.ApiClients;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.Informers;
import io.ascenddra.daemon.MetricsCertificate;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the certificates of the webhooks and of the metrics ports in their Secrets, and gives the API server the
 * certificates to trust and the token to call with. Every replica runs it, since admission cannot wait for a leader.
 */
public final class CertificateReconciler implements Supplier<ServingCertificate> {
    private static final Logger LOG = LoggerFactory.getLogger(CertificateReconciler.class);
    private static final String WEBHOOKS = "ascend-dra";
    private static final Duration RESYNC = Duration.ofMinutes(1);

    private final KubernetesClient client;
    private final CertificateSecret webhookSecret;

    /** Every plugin can read this key, so it is not the webhooks'. */
    private final CertificateSecret metricsSecret;

    /** Its certificate is served instead of the controller's own, whose key still signs the tokens. */
    private final Optional<Resource<Secret>> issuedSecret;

    private final IssuedCertificates issued = new IssuedCertificates();
    private final List<Resource<? extends HasMetadata>> configurations;
    private final WebhookTokens tokens = new WebhookTokens(System::nanoTime);
    private final ControlLoop loop = new ControlLoop("certificates");
    private final CountDownLatch trusted = new CountDownLatch(1);
    private volatile CertificateBundle bundle = new CertificateBundle(List.of());

    private CertificateReconciler(KubernetesClient client, String namespace, Optional<String> secretName) {
        this.client = client;
        issuedSecret =
                secretName.map(name -> client.secrets().inNamespace(namespace).withName(name));
        webhookSecret = new CertificateSecret(
                client, namespace, "ascend-dra-tls", "ascend-dra-controller." + namespace + ".svc");
        metricsSecret = new CertificateSecret(client, namespace, MetricsCertificate.SECRET, "ascend-dra-metrics");
        var admission = client.admissionRegistration().v1();
        configurations = List.of(
                admission.mutatingWebhookConfigurations().withName(WEBHOOKS),
                admission.validatingWebhookConfigurations().withName(WEBHOOKS));
    }

    /** Returns once there is a certificate that the API server has been told to trust. */
    public static CertificateReconciler keep(Config cluster, String namespace, Optional<String> secretName)
            throws InterruptedException {
        // The controller's other client drops managedFields.
        KubernetesClient client = ApiClients.retrying(cluster, Serialization.create(), () -> {});
        CertificateReconciler certificates = new CertificateReconciler(client, namespace, secretName);
        certificates.webhookSecret.watch(certificates.loop::signal);
        certificates.metricsSecret.watch(certificates.loop::signal);
        certificates.issuedSecret.ifPresent(certificates::watch);
        certificates.configurations.forEach(certificates::watch);
        certificates.loop.start(RESYNC, certificates::reconcile);
        certificates.trusted.await();
        return certificates;
    }

    @Override
    public ServingCertificate get() {
        Instant now = Instant.now();
        return issued.serving(now).orElseGet(() -> bundle.serving(now));
    }

    public boolean acceptsToken(String token) {
        return tokens.accepts(token);
    }

    private <T extends HasMetadata> void watch(Resource<T> resource) {
        Informers.start(resource, loop::signal);
    }

    private void readIssued(Resource<Secret> secret) {
        try {
            issued.offer(IssuedCertificate.parse(Optional.ofNullable(secret.get())
                            .map(Secret::getData)
                            .orElse(Map.of()))
                    .acceptedFor(webhookSecret.host(), Instant.now()));
        } catch (RefusedException e) {
            LOG.warn(
                    "the Secret for the webhooks {}; serving the last certificate, or the controller's own",
                    e.getMessage());
        }
    }

    private void reconcile() {
        Instant now = Instant.now();
        bundle = webhookSecret.renew(now);
        issuedSecret.ifPresent(this::readIssued);
        List<WebhookConfiguration> stored = configurations.stream()
                .flatMap(resource -> WebhookConfiguration.read(client, resource).stream())
                .toList();
        String token = tokens.choose(
                bundle,
                stored.stream().flatMap(WebhookConfiguration::tokens).distinct().toList(),
                now);
        List<String> authorities = Stream.concat(Stream.of(bundle.trusted()), issued.authorities(now))
                .toList();
        stored.forEach(configuration -> configuration.write(authorities, token));
        issued.trustedAt(Instant.now());
        tokens.configured(token);
        trusted.countDown();
        metricsSecret.renew(now);
    }
}
