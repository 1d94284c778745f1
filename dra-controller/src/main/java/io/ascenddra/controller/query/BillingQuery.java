package io.ascenddra.controller.query;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.billing.BillingFormat;
import io.ascenddra.api.billing.BillingTerms;
import io.ascenddra.api.billing.DailyUsage;
import io.ascenddra.api.billing.DayRecord;
import io.ascenddra.api.billing.MeteredNode;
import io.ascenddra.api.billing.NodeUsage;
import io.ascenddra.api.billing.NpuUsage;
import io.ascenddra.api.billing.PriceHistory;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.api.query.NpuQuery;
import io.ascenddra.api.query.RecordPage;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.daemon.Informers;
import io.ascenddra.daemon.Pages;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptions;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Gives the CLI what it makes a bill from, with one namespace's usage only. */
record BillingQuery(KubernetesClient client, Supplier<Settings> settings) {
    /** A daily record of a large cluster has up to a megabyte. */
    private static final long RECORDS_AT_ONCE = 25;

    private static final Duration EACH_ANSWER = Duration.ofSeconds(2);

    BillingTerms terms(String namespace) {
        List<MeteredNode> nodes = new ArrayList<>();
        Pages.forEach(
                client.resources(NpuNode.class),
                Informers.PAGE,
                node -> nodes.add(MeteredNode.of(node, device -> device.belongsTo(namespace))));
        nodes.removeIf(node -> node.claims().isEmpty());
        Settings current = settings.get();
        return new BillingTerms(
                current.billing(),
                current.prices(),
                PriceHistory.of(Optional.ofNullable(client.resources(NpuUsage.class)
                        .withName(PriceHistory.NAME)
                        .get())),
                nodes);
    }

    RecordPage records(String namespace, NpuQuery.Spec query) {
        long end = System.nanoTime() + EACH_ANSWER.toNanos();
        List<NpuUsage> records = new ArrayList<>();
        ListOptions page = new ListOptionsBuilder()
                .withLabelSelector(query.selector())
                .withLimit(RECORDS_AT_ONCE)
                .withContinue(query.page())
                .build();
        do {
            KubernetesResourceList<NpuUsage> list =
                    client.resources(NpuUsage.class).list(page);
            list.getItems().stream()
                    .filter(object -> !object.getMetadata().getName().equals(PriceHistory.NAME))
                    .map(object -> read(object).onlyFor(namespace))
                    // Even an empty record of a node says when other namespaces ran there.
                    .filter(own -> !(own instanceof NodeUsage node
                            && node.intervals().isEmpty()
                            && node.gaps().isEmpty()))
                    .forEach(own -> records.add(BillingFormat.write(own, null)));
            page.setContinue(requireNonNullElse(list.getMetadata().getContinue(), ""));
        } while (!page.getContinue().isEmpty() && System.nanoTime() < end);
        return new RecordPage(records, page.getContinue());
    }

    private static DayRecord read(NpuUsage object) {
        return object.getSpec().node() == null
                ? BillingFormat.read(object, DailyUsage.class)
                : BillingFormat.read(object, NodeUsage.class);
    }
}
