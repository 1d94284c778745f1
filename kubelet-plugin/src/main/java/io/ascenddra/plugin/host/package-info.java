/** Accesses the host's file system: the Ascend driver's files, sysfs, and atomic writes. */
package io.ascenddra.plugin.host;
