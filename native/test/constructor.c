/* A library whose constructor makes a worker's calls, while dlopen holds the loader's lock. */
#include <dlfcn.h>

__attribute__((constructor)) static void construct(void) {
    void (*answer_and_serve)(void) = dlsym(RTLD_DEFAULT, "answer_and_serve");
    answer_and_serve();
}
