/** Models, validates and encodes Container Device Interface (CDI) specs. Nothing here is specific to Ascend. */
package io.ascenddra.cdi;
