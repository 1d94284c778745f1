/**
 * The scheduler extender, which scores nodes for binpack and spread, for kube-scheduler and for Volcano.
 */
package io.ascenddra.controller.extender;
