/** {@code kubectl npu why}: explains why a pod is Pending. */
package io.ascenddra.cli.why;
