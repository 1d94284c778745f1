/*
 * As old_libdl.c, for what glibc 2.32 and 2.34 moved out of libpthread. Before 2.34 that library
 * must be loaded in any case, or the mutex functions in libc do nothing.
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
