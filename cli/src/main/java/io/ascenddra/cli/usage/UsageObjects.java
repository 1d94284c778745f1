package io.ascenddra.cli.usage;

import io.ascenddra.api.billing.BillingFormat;
import io.ascenddra.api.billing.BillingRecord;
import io.ascenddra.api.billing.NpuUsage;
import io.ascenddra.api.billing.PriceHistory;
import io.ascenddra.cli.cluster.Cluster;
import java.util.Optional;

/** Reads the price history, and writes the NpuUsage objects that an administrator's commands change. */
record UsageObjects(Cluster cluster) {
    Optional<NpuUsage> prices() {
        return cluster.find(NpuUsage.class, PriceHistory.NAME);
    }

    /** Fails if {@code replaced} has changed since it was read, or if it is empty and the object exists. */
    void write(BillingRecord record, Optional<NpuUsage> replaced) {
        String version = replaced.map(object -> object.getMetadata().getResourceVersion())
                .orElse(null);
        NpuUsage object = BillingFormat.write(record, version);
        if (replaced.isEmpty()) {
            cluster.create(NpuUsage.class, object);
        } else {
            cluster.replace(object);
        }
    }
}
