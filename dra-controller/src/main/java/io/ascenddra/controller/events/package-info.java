/**
 * Records Events for changes of a node: chip faults and recoveries, a stopped plugin, and the fixed layout's limits.
 */
package io.ascenddra.controller.events;
