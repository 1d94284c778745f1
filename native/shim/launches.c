/* The launches that have no stream among their parameters. */
#include "launches.h"

static _Thread_local void *configured_stream __attribute__((tls_model("initial-exec")));

static const struct step untouched = {0};

struct step configures(void *stream) {
    configured_stream = stream;
    return untouched;
}

struct step launches_as_configured(void) {
    return launches(configured_stream);
}

/* rtGeneralCtrl stands for many calls. These types launch, with their stream in this word. */
struct step controls(const uintptr_t *words, uint32_t count, uint32_t type) {
    static const uint8_t stream_words[] = {[2] = 1, [3] = 1, [6] = 2, [11] = 2, [13] = 1};
    uint32_t word = type < sizeof stream_words ? stream_words[type] : 0;
    return words && word > 0 && word < count ? launches((void *)words[word]) : untouched;
}
