/**
 * Enforces ResourceQuotas. {@code ClaimUsageCalculator} says what a claim costs, and {@code QuotaEvaluator} charges it
 * against the namespace's limits, exactly, across replicas.
 */
package io.ascenddra.controller.quota;
