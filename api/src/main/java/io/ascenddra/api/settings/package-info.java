/** The administrator's settings: their records, defaults and validation. */
package io.ascenddra.api.settings;
