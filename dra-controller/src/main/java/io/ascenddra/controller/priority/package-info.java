/** Carries out the plan of reservations: stores it, evicts its victims, and lets each pod start on its chips. */
package io.ascenddra.controller.priority;
