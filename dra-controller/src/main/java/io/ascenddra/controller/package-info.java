/**
 * Starts the controller, elects its leader, and wires the packages below together.
 */
package io.ascenddra.controller;
