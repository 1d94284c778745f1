/**
 * Simulates the scheduler's allocator: whether a pod's requests fit one node, and which devices they get.
 */
package io.ascenddra.allocation.placement;
