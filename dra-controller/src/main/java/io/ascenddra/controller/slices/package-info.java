/**
 * The leader's main loop: it runs steering on a snapshot, and publishes each node's devices as ResourceSlices.
 */
package io.ascenddra.controller.slices;
