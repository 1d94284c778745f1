/** Prepares and unprepares claims: records the intent, then sets up share flags, vNPUs and files. */
package io.ascenddra.plugin.prepare;
