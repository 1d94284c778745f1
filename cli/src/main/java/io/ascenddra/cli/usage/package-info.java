/** {@code kubectl npu usage}: computes the reserved capacity and cost of each namespace from Prometheus. */
package io.ascenddra.cli.usage;
