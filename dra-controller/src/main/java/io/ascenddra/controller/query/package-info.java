/** Answers the CLI's queries about one namespace, and leaves out what concerns other namespaces. */
package io.ascenddra.controller.query;
