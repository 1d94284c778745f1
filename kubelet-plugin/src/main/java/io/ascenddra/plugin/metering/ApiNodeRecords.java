package io.ascenddra.plugin.metering;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.billing.BillingFormat;
import io.ascenddra.api.billing.NodeUsage;
import io.ascenddra.api.billing.NpuUsage;
import io.ascenddra.api.billing.UsageLabels;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a node's records as NpuUsage objects. */
record ApiNodeRecords(KubernetesClient client, String node) implements NodeRecords {
    private static final Logger LOG = LoggerFactory.getLogger(ApiNodeRecords.class);

    @Override
    public List<NodeUsage> open() {
        List<NodeUsage> open = new ArrayList<>();
        for (NpuUsage object : client.resources(NpuUsage.class)
                .withLabelSelector(UsageLabels.OPEN + "," + UsageLabels.ofNode(node))
                .list()
                .getItems()) {
            try {
                open.add(BillingFormat.read(object, NodeUsage.class));
            } catch (RefusedException e) {
                LOG.warn("{}", e.getMessage());
            }
        }
        return open;
    }

    /** Server-side apply needs no read before it. Its manager is the only writer, so it also removes an old label. */
    @Override
    public void put(NodeUsage usage) {
        client.resource(BillingFormat.write(usage, null))
                .fieldManager("kubelet-plugin")
                .forceConflicts()
                .serverSideApply();
    }
}
