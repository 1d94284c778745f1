/**
 * The webhooks' HTTPS server, and the self-signed certificates that it renews without a restart.
 */
package io.ascenddra.controller.webhook.tls;
