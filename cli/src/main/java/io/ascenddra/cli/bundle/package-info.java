/** {@code kubectl npu support-bundle}: the driver's logs, objects and ledgers in one archive, without credentials. */
package io.ascenddra.cli.bundle;
