package io.ascenddra.cli.connection;

import static java.util.stream.Collectors.toMap;

import io.ascenddra.api.RefusedException;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.okhttp.OkHttpClientFactory;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManager;
import okhttp3.ConnectionPool;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;

/** Builds fabric8's HTTP client for a target and one credential. */
final class Clients {
    private Clients() {}

    /** Initializes the classes that take longest, none of which depends on the target. */
    static void load() {
        HttpClient.Factory factory = new OkHttpClientFactory();
        factory.newBuilder().sslContext(new KeyManager[0], new TrustManager[0]);
    }

    static HttpClient of(Target target, Credential credential, Environment environment, ConnectionPool pool) {
        Config config = Config.empty();
        config.setMasterUrl(target.url().toString());
        config.setUserAgent("kubectl-npu");
        // fabric8 would also repeat a request that has timed out, or that has created an object.
        config.setRequestRetryBackoffLimit(0);
        config.setMaxConcurrentRequestsPerHost(config.getMaxConcurrentRequests());
        config.setOauthToken(credential.token().orElse(""));
        if (target.url().isHttps()) {
            target.user().text("username").ifPresent(config::setUsername);
            target.user().text("password").ifPresent(config::setPassword);
        }
        // This only keeps fabric8 from reading the system's authorities. Tls replaces both its trust and its check of
        // names.
        config.setTrustCerts(true);
        impersonate(config, target.user());
        setProxy(config, target, environment);
        Tls tls = new Tls(target.cluster(), credential);
        HttpClient.Factory factory = new OkHttpClientFactory() {
            @Override
            protected void additionalConfig(OkHttpClient.Builder http) {
                tls.applyTo(http.connectionPool(pool));
            }
        };
        try {
            return factory.newBuilder(config).build();
        } catch (KubernetesClientException | IllegalArgumentException e) {
            throw new RefusedException("cannot set up the connection (%s); check proxy-url and HTTPS_PROXY"
                    .formatted(Objects.requireNonNullElse(e.getCause(), e).getMessage()));
        }
    }

    private static void impersonate(Config config, Section user) {
        if (user.text("as").isEmpty() && !user.texts("as-groups").isEmpty()) {
            throw new RefusedException("--as-group needs a user; add --as");
        }
        user.text("as").ifPresent(config.getRequestConfig()::setImpersonateUsername);
        config.getRequestConfig().setImpersonateGroups(user.texts("as-groups").toArray(String[]::new));
        Section extras = user.part("as-user-extra");
        config.getRequestConfig()
                .setImpersonateExtras(extras.fields().propertyNames().stream()
                        .collect(toMap(key -> URLEncoder.encode(key, StandardCharsets.UTF_8), extras::texts)));
    }

    /** As in kubectl, the variables do not apply to a loopback address, and {@code NO_PROXY} not to a proxy-url. */
    private static void setProxy(Config config, Target target, Environment environment) {
        HttpUrl url = target.url();
        Optional<String> proxy = target.cluster().text("proxy-url");
        if (proxy.isEmpty() && !url.host().matches("localhost|127[.][0-9.]+|::1")) {
            proxy = url.isHttps()
                    ? environment.get("HTTPS_PROXY", "https_proxy")
                    : environment.get("HTTP_PROXY", "http_proxy");
            List<String> exceptions = environment.get("NO_PROXY", "no_proxy").stream()
                    .flatMap(list -> Stream.of(list.split(",")))
                    .map(entry -> entry.strip().toLowerCase(Locale.ROOT))
                    .toList();
            proxy = proxy.filter(any -> exceptions.stream().noneMatch(entry -> covers(entry, url)));
            // fabric8 matches an address with a CIDR as kubectl does, but any name by its last characters.
            config.setNoProxy(exceptions.stream()
                    .filter(entry -> entry.matches("([0-9]{1,3}[.]){3}[0-9]{1,3}/[0-9]{1,2}"))
                    .toArray(String[]::new));
        }
        proxy.map(address -> address.contains("://") ? address : "http://" + address)
                .ifPresent(url.isHttps() ? config::setHttpsProxy : config::setHttpProxy);
    }

    /** A name covers its subdomains too, and one that starts with a dot covers only those. */
    static boolean covers(String entry, HttpUrl url) {
        String name = entry.replaceFirst(":" + url.port() + "$", "").replaceFirst("^[*](?=[.])", "");
        return name.equals("*")
                || name.equals(url.host())
                || (!name.isEmpty() && url.host().endsWith(name.startsWith(".") ? name : "." + name));
    }
}
