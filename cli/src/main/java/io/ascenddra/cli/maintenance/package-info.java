/** The commands that cordon, drain and reset single chips. */
package io.ascenddra.cli.maintenance;
