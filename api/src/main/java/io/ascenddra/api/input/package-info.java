/** Reads user-written YAML and JSON into records, with errors that name the path and the remedy. */
package io.ascenddra.api.input;
