package io.ascenddra.cli.usage;

import io.ascenddra.api.billing.BillingTerms;
import io.ascenddra.api.billing.MeteredNode;
import io.ascenddra.api.billing.NpuUsage;
import io.ascenddra.api.billing.PriceHistory;
import io.ascenddra.api.query.NpuQuery;
import io.ascenddra.api.query.RecordPage;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.ControllerQueries;
import io.ascenddra.cli.cluster.Query;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.ArrayList;
import java.util.List;

/** Where a bill's data comes from. */
sealed interface BillingSource {

    BillingTerms terms();

    /** One snapshot of the records whose labels match. */
    List<NpuUsage> records(String selector);

    List<ResourceClaim> claims();

    /** For a user who may read every namespace's records. */
    record WholeCluster(Cluster cluster) implements BillingSource {

        @Override
        public BillingTerms terms() {
            Settings settings = cluster.settings();
            return new BillingTerms(
                    settings.billing(),
                    settings.prices(),
                    PriceHistory.of(new UsageObjects(cluster).prices()),
                    cluster.npuNodes().stream()
                            .map(node -> MeteredNode.of(node, device -> true))
                            .toList());
        }

        @Override
        public List<NpuUsage> records(String selector) {
            return cluster.list(NpuUsage.class, Query.ALL_NAMESPACES.withLabels(selector));
        }

        @Override
        public List<ResourceClaim> claims() {
            return cluster.list(ResourceClaim.class, Query.ALL_NAMESPACES);
        }
    }

    /** The controller leaves out what concerns other namespaces. */
    record OwnNamespace(Cluster cluster) implements BillingSource {

        @Override
        public BillingTerms terms() {
            return new ControllerQueries(cluster)
                    .ask(NpuQuery.Spec.of(NpuQuery.Topic.BILLING_TERMS), BillingTerms.class);
        }

        @Override
        public List<NpuUsage> records(String selector) {
            List<NpuUsage> records = new ArrayList<>();
            String next = "";
            do {
                RecordPage page =
                        new ControllerQueries(cluster).ask(NpuQuery.Spec.records(selector, next), RecordPage.class);
                records.addAll(page.records());
                next = page.next();
            } while (!next.isEmpty());
            return records;
        }

        @Override
        public List<ResourceClaim> claims() {
            return cluster.list(ResourceClaim.class);
        }
    }
}
