/** Writes the ResourceClaim spec for a vendor request. */
package io.ascenddra.translation.claim;
