/** Prints a command's result as a table or as JSON. */
package io.ascenddra.cli.output;
