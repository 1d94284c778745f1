/*
 * The body of libraries that exist only as dependencies: a program that loads the simulated driver
 * or CANN must have them on the loader's path, as on hardware.
 */
typedef int a_translation_unit_needs_a_declaration;
