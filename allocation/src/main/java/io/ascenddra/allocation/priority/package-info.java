/** Decides which waiting pods get chips reserved, and which running pods are evicted for them. */
package io.ascenddra.allocation.priority;
