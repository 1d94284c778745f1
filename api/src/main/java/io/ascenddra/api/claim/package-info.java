/** Reads what users put in claims and DeviceClasses: opaque parameters, class rules and share sizes. */
package io.ascenddra.api.claim;
