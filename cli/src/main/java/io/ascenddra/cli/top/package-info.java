/** {@code kubectl npu top}: shows the used and requested capacity of nodes, chips and claims. */
package io.ascenddra.cli.top;
