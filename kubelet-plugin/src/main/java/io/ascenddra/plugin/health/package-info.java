/** Decides whether each chip is healthy, from fault events and polling, and detects hung HDK calls. */
package io.ascenddra.plugin.health;
