/** Explains in words why a pod has no NPUs yet. The controller does so from its cache, and the CLI when that is down. */
package io.ascenddra.allocation.why;
