/** {@code kubectl npu recommend}: the requests that would fit what workloads have used. */
package io.ascenddra.cli.recommend;
