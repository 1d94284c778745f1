/**
 * What the kubelet plugin and the controller share: start-up, control loops, informers, HTTP, health checks and Events.
 */
package io.ascenddra.daemon;
