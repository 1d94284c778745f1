/** Maintains the usage records: notes changes of prices, merges the nodes' records by day, and deletes expired ones. */
package io.ascenddra.controller.billing;
