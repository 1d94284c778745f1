/**
 * Chooses a chip for each pending share, and from that each chip's mode: exclusive, open to shares, or closing.
 * It does no I/O and reads no clock.
 */
package io.ascenddra.controller.steering;
