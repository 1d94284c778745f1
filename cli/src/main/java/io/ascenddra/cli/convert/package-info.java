/** {@code kubectl npu convert}: rewrites legacy manifests to use claims. */
package io.ascenddra.cli.convert;
