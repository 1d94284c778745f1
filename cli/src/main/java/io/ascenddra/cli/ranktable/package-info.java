/** {@code kubectl npu ranktable}: writes HCCL's rank table for a job. It reads only the job's namespace. */
package io.ascenddra.cli.ranktable;
