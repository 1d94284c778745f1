/** The names, types and capacities of the devices in ResourceSlices. */
package io.ascenddra.api.device;
