package io.ascenddra.daemon;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.Driver;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends Events in the background. An Event that cannot be sent is logged, and delays nothing else. */
public final class EventRecorder {
    private static final Logger LOG = LoggerFactory.getLogger(EventRecorder.class);
    private static final int BACKLOG = 4096;

    private final KubernetesClient client;
    private final ExecutorService sender;

    public EventRecorder(KubernetesClient client) {
        this.client = client;
        RejectedExecutionHandler drop = (event, executor) -> LOG.warn("dropping an Event: {} are waiting", BACKLOG);
        sender = new ThreadPoolExecutor(0, 1, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(BACKLOG), drop);
    }

    public void send(EventSpec spec) {
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        Event event = new EventBuilder()
                .withNewMetadata()
                .withNamespace(requireNonNullElse(spec.about().getNamespace(), "default"))
                .withGenerateName("ascend-dra-")
                .endMetadata()
                .withInvolvedObject(spec.about())
                .withNewSource()
                .withComponent(Driver.NAME)
                .endSource()
                .withType(spec.warning() ? "Warning" : "Normal")
                .withReason(spec.reason())
                .withMessage(spec.message())
                .withFirstTimestamp(now)
                .withLastTimestamp(now)
                .withCount(1)
                .build();
        sender.execute(() -> {
            try {
                client.resource(event).create();
            } catch (KubernetesClientException e) {
                LOG.warn(
                        "cannot record an Event on {} {} ('{}'): {}",
                        spec.about().getKind(),
                        spec.about().getName(),
                        spec.message(),
                        e.getMessage());
            }
        });
    }
}
