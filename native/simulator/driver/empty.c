/*
 * The body of libraries that matter only by being needed: whoever loads the simulated driver or
 * CANN must make them findable, exactly as on hardware.
 */
typedef int a_translation_unit_needs_a_declaration;
