/**
 * The rule for what fits on a chip beside what is allocated there. The kubelet plugin applies it before each prepare,
 * and the placement simulator for each device that it tries.
 */
package io.ascenddra.allocation.capacity;
