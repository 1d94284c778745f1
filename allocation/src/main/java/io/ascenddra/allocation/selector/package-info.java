/**
 * Evaluates users' CEL selectors under a cost limit and a time limit, also on devices of which only a part is known.
 */
package io.ascenddra.allocation.selector;
