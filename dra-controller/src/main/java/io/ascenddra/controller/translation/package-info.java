/**
 * Maintains what translated pods need in the cluster: their ResourceClaimTemplates and their chip annotations. The
 * translation itself is in the module {@code translation}.
 */
package io.ascenddra.controller.translation;
