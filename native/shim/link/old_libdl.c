/*
 * Only linked against, never loaded. The shim enters each program of an image that we do not
 * choose, and one symbol that the image's glibc cannot supply stops them all. glibc 2.34 moved
 * these two from libdl into libc, under a new version. Asking for the old version is not enough:
 * glibc 2.17 also insists on the old file, which later ones still accept.
 */
void dlopen(void) {
}

void dlsym(void) {
}
