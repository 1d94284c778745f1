/** A container's NPU request and the cluster's hardware, in a form that is the same for every vendor. */
package io.ascenddra.translation.request;
