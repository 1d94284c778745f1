/** Repairs the node's state after a crash, a reboot, a damaged ledger or a missed unprepare. */
package io.ascenddra.plugin.recovery;
