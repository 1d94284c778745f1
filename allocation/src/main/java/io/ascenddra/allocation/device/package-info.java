/**
 * The devices of a node: which exist for each chip, in which order the slices list them, and which are withheld.
 */
package io.ascenddra.allocation.device;
