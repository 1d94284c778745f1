/**
 * Watches the cluster, keeps a small record of each object, and makes the snapshot that a reconcile works on. An object
 * that cannot be processed is skipped and reported here.
 */
package io.ascenddra.controller.cache;
