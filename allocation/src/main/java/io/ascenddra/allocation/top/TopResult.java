package io.ascenddra.allocation.top;

import java.util.List;

/** {@code unmeasured} are the nodes whose plugin did not answer, and whose rows have only what was requested. */
public record TopResult(List<NodeRow> nodes, List<String> unmeasured) {}
