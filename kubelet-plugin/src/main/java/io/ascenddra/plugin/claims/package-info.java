/** Reads a ResourceClaim and its pod, validates them, and converts the allocation into a ledger entry. */
package io.ascenddra.plugin.claims;
