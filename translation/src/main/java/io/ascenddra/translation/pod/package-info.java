/** Finds, checks and edits the pod fields that translation affects, and records how to undo the edits. */
package io.ascenddra.translation.pod;
