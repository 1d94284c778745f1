/** The entry point and the shell completion of {@code kubectl npu}. */
package io.ascenddra.cli;
