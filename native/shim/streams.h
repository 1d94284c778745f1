#ifndef SHIM_STREAMS_H
#define SHIM_STREAMS_H

#include "runtime.h"
#include "trackers.h"

enum { STREAM_CACHE_BITS = 11 };

extern _Atomic unsigned streams_capturing;
extern struct tracker *_Atomic stream_cache[1 << STREAM_CACHE_BITS];

static inline struct tracker *_Atomic *stream_cache_entry(const void *key) {
    return &stream_cache[(uintptr_t)key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - STREAM_CACHE_BITS)];
}

int stream_tracker_uncached(void *stream, struct tracker **tracker);

/* Takes no lock once the stream is known. Returns a CANN code. */
static inline int stream_tracker(void *stream, struct tracker **tracker) {
    const void *key = stream ? stream : runtime_current_context();
    *tracker = *stream_cache_entry(key);
    return key && *tracker && (*tracker)->key == key ? CANN_OK
                                                     : stream_tracker_uncached(stream, tracker);
}

/* Releases the tracker if no launch on it has succeeded: the stream may be another device's. */
void stream_refused(struct tracker *tracker);
/* Not cacheable: a stream joins a capture by waiting for one of the capture's events. */
bool stream_is_captured(void *stream);

#endif
