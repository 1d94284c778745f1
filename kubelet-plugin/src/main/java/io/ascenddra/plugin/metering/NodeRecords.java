package io.ascenddra.plugin.metering;

import io.ascenddra.api.billing.NodeUsage;
import java.util.List;

/** This node's usage records in the cluster. */
interface NodeRecords {
    List<NodeUsage> open();

    /** Creates the record, or replaces it. */
    void put(NodeUsage usage);
}
