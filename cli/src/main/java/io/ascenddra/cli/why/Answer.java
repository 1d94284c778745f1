package io.ascenddra.cli.why;

import io.ascenddra.allocation.device.NodeState;

/** Why a pod waits. The remedy is empty where the cause has it, or nothing is wrong. */
public record Answer(boolean waiting, String cause, String remedy) {
    /** For a pod that needs a node whose plugin offers nothing. {@code more} follows the cause. */
    static Answer stopped(NodeState node, String more) {
        return waits(
                "The plugin on %s offers nothing: %s.%s"
                        .formatted(node.name(), node.report().message(), more),
                "An administrator has to repair that; kubectl npu doctor lists every such node.");
    }

    static Answer waits(String cause, String remedy) {
        return new Answer(true, cause, remedy);
    }
}
