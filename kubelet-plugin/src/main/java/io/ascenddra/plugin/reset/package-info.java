/** Resets chips, on request or after a fault: records the intent, checks that they are idle, and waits for them to boot. */
package io.ascenddra.plugin.reset;
