/*
 * A stub that is linked against but never loaded. The shim is preloaded into every program of an
 * arbitrary image, and one symbol that the image's glibc lacks stops them all. glibc 2.34 moved
 * these two from libdl into libc, under a new version. Requesting the old version is not enough:
 * glibc 2.17 also requires the old library name, which later versions still accept.
 */
void dlopen(void) {
}

void dlsym(void) {
}
