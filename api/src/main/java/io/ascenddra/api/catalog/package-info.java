/** The chip catalogue: each model's cores, memory and vNPU templates, and which templates fit a chip together. */
package io.ascenddra.api.catalog;
