/*
 * Included ahead of every file of the shim. It is loaded into each program of an image that we do
 * not choose, and one symbol version that the image's glibc lacks stops them all. glibc 2.34 moved
 * these two functions and gave them a new default version; the old one works everywhere.
 */
#ifndef SHIM_OLD_GLIBC_H
#define SHIM_OLD_GLIBC_H

#ifdef __aarch64__
#define FIRST_GLIBC "GLIBC_2.17"
#else
#define FIRST_GLIBC "GLIBC_2.2.5"
#endif

__asm__(".symver dlopen, dlopen@" FIRST_GLIBC);
__asm__(".symver dlsym, dlsym@" FIRST_GLIBC);

#endif
