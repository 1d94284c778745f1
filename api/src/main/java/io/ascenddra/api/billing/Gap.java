package io.ascenddra.api.billing;

import java.util.Optional;

/**
 * A time for which the records may lack usage.
 *
 * @param node empty if it concerns every node
 * @param namespace empty if it concerns every namespace
 */
public record Gap(Cause cause, String node, String namespace, long from, long to) {
    public enum Cause {
        /** The node ran a release that kept its history only in Prometheus. */
        BEFORE_RECORDS,
        /** The node's meter file was damaged or deleted. */
        METER_LOST,
        /** A claim ended at an unknown time, while the plugin was down or had lost its ledger entry. */
        END_UNKNOWN,
        /** The node was running claims, and has not reported this time. Its next report removes the gap. */
        NOT_REPORTED,
        /** The records have been deleted after their retention. */
        EXPIRED
    }

    public boolean concerns(String other) {
        return namespace.isEmpty() || namespace.equals(other);
    }

    public Optional<Gap> within(long start, long end) {
        return Optional.of(new Gap(cause, node, namespace, Math.max(from, start), Math.min(to, end)))
                .filter(part -> part.from < part.to);
    }
}
