/** {@code kubectl npu doctor}: checks the cluster and its nodes, and runs the smoke test. */
package io.ascenddra.cli.doctor;
