package io.ascenddra.daemon;

import io.ascenddra.api.Serialization;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.okhttp.OkHttpClientFactory;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import okhttp3.OkHttpClient;

/**
 * Builds clients that never wait long for an API server that has gone silent. They use OkHttp, which closes a connection
 * or a watch whose ping is not answered. The JDK's client keeps it until TCP gives up.
 */
public final class ApiClients {
    /** For one request, with its retries and its body. A {@link Deadline} can shorten it. */
    private static final Duration REQUEST_LIMIT = Duration.ofSeconds(10);

    /** A silent connection is closed after two of these at most. */
    private static final Duration PING_PERIOD = Duration.ofSeconds(10);

    private ApiClients() {}

    /** {@code beforeRequest} runs on the thread that makes a request, and stops the request by throwing. */
    public static KubernetesClient retrying(
            Config cluster, KubernetesSerialization serialization, Runnable beforeRequest) {
        return builder(
                        new ConfigBuilder(cluster),
                        REQUEST_LIMIT,
                        beforeRequest,
                        http -> http.addInterceptor(new Retries()))
                .withKubernetesSerialization(serialization)
                .build();
    }

    /** With HTTP/1.1 a request that times out closes its connection, so the next can reach another API server. */
    public static KubernetesClient singleTry(Config cluster, Duration limit) {
        return builder(new ConfigBuilder(cluster).withHttp2Disable(true), limit, () -> {}, http -> {})
                .withKubernetesSerialization(Serialization.create())
                .build();
    }

    private static KubernetesClientBuilder builder(
            ConfigBuilder config, Duration limit, Runnable beforeRequest, Consumer<OkHttpClient.Builder> customize) {
        return new KubernetesClientBuilder()
                .withConfig(config.withRequestRetryBackoffLimit(0)
                        .withWebsocketPingInterval(PING_PERIOD.toMillis())
                        .build())
                .withHttpClientFactory(new OkHttpClientFactory() {
                    @Override
                    protected void additionalConfig(OkHttpClient.Builder http) {
                        // The timeouts bound the handshake of a watch, which has no limit of its own.
                        customize.accept(http.readTimeout(limit).writeTimeout(limit));
                    }
                })
                .withHttpClientBuilderConsumer(
                        http -> http.addOrReplaceInterceptor("deadline", new TimeLimit(limit, beforeRequest)));
    }

    private record TimeLimit(Duration limit, Runnable beforeRequest) implements Interceptor {
        @Override
        public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
            if (builder instanceof HttpRequest.Builder plain) {
                beforeRequest.run();
                long millis = Deadline.shorten(limit).toMillis();
                if (millis <= 0) {
                    throw new KubernetesClientException("the API server did not answer before the caller's deadline");
                }
                plain.timeout(millis, TimeUnit.MILLISECONDS);
            }
        }
    }
}
