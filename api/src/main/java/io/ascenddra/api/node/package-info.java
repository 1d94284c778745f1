/** The NpuNode resource, in which a plugin reports its node's chips, and the Node fields that affect them. */
package io.ascenddra.api.node;
