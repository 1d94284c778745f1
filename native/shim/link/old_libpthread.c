/*
 * A stub that is linked against but never loaded. The shim is preloaded into every program of an
 * arbitrary image, and one symbol that the image's glibc lacks stops them all. glibc 2.32 and 2.34
 * moved these from libpthread into libc, under new versions. Requesting the old version is not
 * enough: glibc 2.17 also requires the old library name, which later versions still accept.
 */
void pthread_create(void) {
}

void pthread_detach(void) {
}

void pthread_mutex_trylock(void) {
}

void pthread_sigmask(void) {
}

void _pthread_cleanup_push(void) {
}

void _pthread_cleanup_pop(void) {
}

/*
 * These are libdl's, which busybox images lack. Defining them here, without a version, keeps the
 * linker from binding the shim's weak references to a version or a library.
 */
void dlopen(void) {
}

void dlvsym(void) {
}
