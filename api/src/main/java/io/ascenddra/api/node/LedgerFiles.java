package io.ascenddra.api.node;

import java.util.Map;

/**
 * A node's ledger as it is on disk. The plugin serves it as JSON at {@link #PATH}, for the support bundle.
 *
 * @param files the text of each, by its path below {@code stateDir}. A damaged entry need not be JSON
 * @param errors why a file or a folder could not be read, by its path
 */
public record LedgerFiles(Map<String, String> files, Map<String, String> errors) {
    public static final String PATH = "/v1/ledger";
}
