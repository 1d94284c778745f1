/** The usage and metering formats that the plugin serves and the CLI reads. */
package io.ascenddra.api.usage;
