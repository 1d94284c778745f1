/** Calls the Ascend HDK's device management library, {@code libdcmi.so}, through JNI. */
package io.ascenddra.hdk;
