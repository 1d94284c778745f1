/** The rows of {@code kubectl npu top}, for the whole cluster or for one namespace. */
package io.ascenddra.allocation.top;
