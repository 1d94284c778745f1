/* Models as the graph engine loads them: a launch on a bound stream only adds a task to the model.
 */
#include <stdlib.h>

#include "streams.h"

int rtModelCreate(void **graph, uint32_t flags) {
    (void)flags;
    if (!graph)
        return CANN_INVALID_PARAM;
    *graph = calloc(1, sizeof(struct graph));
    return *graph ? CANN_OK : CANN_NO_MEMORY;
}

int rtModelBindStream(void *graph, void *handle, uint32_t flags) {
    (void)flags;
    struct stream *stream;
    int code = graph && handle ? stream_of(handle, &stream) : CANN_INVALID_PARAM;
    if (code != CANN_OK)
        return code;
    if (!(stream->flags & STREAM_PERSISTENT))
        return CANN_INVALID_PARAM;
    stream->model = graph;
    return CANN_OK;
}
