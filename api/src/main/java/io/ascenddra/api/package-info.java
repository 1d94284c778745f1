/** The driver's names, quantities and the exception for invalid user input, which every module uses. */
package io.ascenddra.api;
