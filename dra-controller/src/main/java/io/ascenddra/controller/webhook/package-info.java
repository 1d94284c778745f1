/**
 * The admission webhooks, which every replica serves. {@code Webhooks} lists them by path.
 */
package io.ascenddra.controller.webhook;
