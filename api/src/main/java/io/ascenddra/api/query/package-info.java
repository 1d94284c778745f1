/** What the CLI asks the controller about one namespace. */
package io.ascenddra.api.query;
