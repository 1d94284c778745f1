/**
 * Decides whether a device satisfies a request, and joins requests with their DeviceClasses. Steering, scoring, quotas,
 * admission and {@code kubectl npu why} all use this matcher.
 */
package io.ascenddra.allocation.match;
