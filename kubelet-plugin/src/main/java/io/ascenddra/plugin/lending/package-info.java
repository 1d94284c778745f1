/** Measures what a chip can lend, admits borrowers, and ends and evicts them when their loans are recalled. */
package io.ascenddra.plugin.lending;
