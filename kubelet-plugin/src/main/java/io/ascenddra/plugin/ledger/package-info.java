/** Stores the ledger: the crash-safe record of the claims that are prepared on this node. */
package io.ascenddra.plugin.ledger;
