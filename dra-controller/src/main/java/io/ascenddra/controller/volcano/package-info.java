/** Holds Volcano's pods back while their Queue is full, since Volcano cannot count what translated pods ask for. */
package io.ascenddra.controller.volcano;
