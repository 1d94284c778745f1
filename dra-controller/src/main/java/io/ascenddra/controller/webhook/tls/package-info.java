/**
 * The webhooks' HTTPS server, and its certificates, which are renewed without a restart.
 */
package io.ascenddra.controller.webhook.tls;
